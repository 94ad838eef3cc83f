//! Mistakes in the tables of services, and in what names a service.

use crate::project::{Project, assert_message};

const API: &str = "[services.api]\ncommand = ['sleep', '1000d']";

#[test]
fn each_mistake_has_its_file_its_line_and_a_remedy() {
    let mut all = String::new();
    for (settings, keys) in [
        ("services = ['mock']", ""),
        ("services.api = ['mock']", ""),
        ("services.api = true", ""),
        ("[services]\ncommand = ['mock']", ""),
        ("[services.api]\nenv = { A = 'b' }", ""),
        ("[services.api]\ncommand = []", ""),
        ("[services.api]\ncommand = 'mock --port 80'", ""),
        ("[services.api]\ncomand = ['mock']", ""),
        ("[services.'my api']\ncommand = ['mock']", ""),
        ("[services.api]\ncommand = ['no-such-mock']", ""),
        ("[services.api]\ncommand = ['mock', '{sandbox}']", ""),
        ("[services.api]\ncommand = ['mock', '{port.apy}']", ""),
        (&format!("{API}\nenv = {{ A = 1 }}"), ""),
        (&format!("{API}\nsandbox = true"), ""),
        (&format!("{API}\n[session.a]\nservices.apy = false"), ""),
        (&format!("env = {{ URL = '{{port.db}}' }}\n{API}"), ""),
        (&format!("build = ['make', '{{port.api}}']\n{API}"), ""),
        (API, "<signal KILL \"apy\">"),
        (API, "<signal KILL api>"),
        (&format!("sandbox = true\n{API}"), "<run \"curl localhost:{port.api}\">"),
        ("sandbox = true\nsetup = 'make'", ""),
        ("background = 'white'", ""),
        ("forbid = ['(']", ""),
    ] {
        let project = Project::pressing(&["cat"], keys).without_the_clock().with_config(settings);
        let report = project.run(&["--quiet"]);
        assert_ne!(report.status, Some(0), "{settings}");
        let said = report.all();
        all += &format!(
            "## {}\n{}\n\n",
            [settings, keys].join("\n").trim().replace('\n', " ⏎ "),
            said.split("\n0 passed").next().unwrap().trim()
        );
    }
    assert_message("service_mistakes", &all);
}

#[test]
fn a_port_is_plain_text_without_services_and_behind_a_dollar_sign() {
    assert_eq!(Project::executable(&["echo", "{port.api}"], "").screen(), "{port.api}\n");
    assert_eq!(
        Project::executable(&["echo", "${port.db}"], "").with_config(API).screen(),
        "${port.db}\n"
    );
}

#[test]
fn a_port_stands_in_a_filter_and_in_a_prompt() {
    let project = Project::shell("printf 'db:{port.api}> '; read a", "x\n");
    project.configure(
        "prompt = ':{port.api}> '\nfilters = [{ pattern = 'db:{port.api}', replace = 'there' }]",
    );
    assert_eq!(project.with_config("services.api = false").screen(), "there> x\n");
}

#[test]
fn a_function_in_memory_has_no_services() {
    let project = Project::in_memory(&[], "").with_config(API);
    project.run(&[]).exits(2).says("session.toml:2: `services` cannot apply to the session `a`");
}
