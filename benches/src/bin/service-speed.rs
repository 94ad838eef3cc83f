//! What a service costs a session: at its start, while it sleeps, and if it prints without end.

use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use session_runner_benches::root::Root;
use session_runner_benches::{PATH, medians, project, release_binaries, time};

const PROGRAM: [&str; 3] = ["sh", "-c", "while read line; do echo $line; done"];
const STEPS: usize = 500;
const PORT: &str = "{port.it}";

fn main() {
    let runner = release_binaries().join("session-runner");
    let mock = project().join("examples/chat/mock.py").display().to_string();
    let in_node = "require('http').createServer().listen(process.argv[1], '127.0.0.1')";
    let redis = redis_server();
    let services = [
        ("Python's http.server", vec!["python3", &mock, PORT]),
        ("Node's http", vec!["node", "-e", in_node, PORT]),
        ("Redis", vec![&redis, "--bind", "127.0.0.1", "--port", PORT, "--save", ""]),
    ];
    println!(
        "| service | clock | its own start | added to a session | times its start | a step without it | with it |"
    );
    println!("|---|---|---|---|---|---|---|");
    for (name, service) in &services {
        for clock in [true, false] {
            let alone = format!("edition = 3\nclock = {clock}");
            let served = format!("{alone}\nservices.it.command = {service:?}");
            let steps = "a<Enter>\n".repeat(STEPS);
            let roots =
                [(&alone, "<Enter>"), (&served, "<Enter>"), (&alone, &steps), (&served, &steps)]
                    .map(|(settings, keys)| Root::new(&runner, &PROGRAM, settings, "a.keys", keys));
            let [start, short, short_served, long, long_served] = medians(15, || {
                let [a, b, c, d] = roots.each_ref().map(Root::check);
                [own_start(service), a, b, c, d]
            });
            let added = short_served - short;
            let [step, step_served] =
                [long - short, long_served - short_served].map(|it| it / STEPS as f64);
            println!(
                "| {name} | {clock} | {start:.1} ms | {added:.1} ms | {:.2} | {step:.2} ms | {step_served:.2} ms |",
                added / start
            );
        }
    }
    for megabytes in [1, 1000] {
        println!(
            "peak memory beside a service that prints {megabytes} MB: {:.0} MB",
            peak_beside(&runner, megabytes) / 1e6
        );
    }
}

/// Gives the path of the server, which `.ci/services` installs.
fn redis_server() -> String {
    let mut find = Command::new(project().join(".ci/services"));
    let found =
        find.args(["sh", "-c", "command -v redis-server"]).output().expect("the script runs");
    String::from_utf8_lossy(&found.stdout).trim_end().to_owned()
}

/// Times a service from its start until it takes a connection, with no runner.
fn own_start(service: &[&str]) -> f64 {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("a free port");
    let address = listener.local_addr().expect("its address");
    drop(listener);
    let mut command = Command::new(service[0]);
    command.env_clear().env("PATH", &*PATH);
    let words = service[1..].iter().map(|word| word.replace(PORT, &address.port().to_string()));
    command.args(words).stdout(Stdio::null()).stderr(Stdio::null());
    let mut server = None;
    let took = time(|| {
        server = command.spawn().ok();
        while server.is_some() && TcpStream::connect(address).is_err() {
            std::thread::sleep(Duration::from_micros(200));
        }
    });
    let mut server = server.expect("the service starts");
    server.kill().and_then(|()| server.wait()).expect("the service ends");
    took
}

fn peak_beside(runner: &Path, megabytes: usize) -> f64 {
    let flood = format!("yes | head -c {megabytes}000000; exec sleep 1d");
    let settings = format!("timeout = 60\nservices.it.command = ['sh', '-c', '{flood}']");
    Root::new(runner, &["/bin/true"], &settings, "a.keys", "").peak_memory()
}
