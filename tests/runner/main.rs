//! The harness as its users meet it: through the binaries, on scratch projects.

#[cfg(target_os = "linux")]
mod as_code;
#[cfg(target_os = "linux")]
mod at_end;
#[cfg(target_os = "linux")]
mod bins;
#[cfg(target_os = "linux")]
mod builds;
#[cfg(unix)]
mod cargo_insta;
#[cfg(unix)]
mod cargo_tests;
#[cfg(target_os = "linux")]
mod clock;
#[cfg(target_os = "linux")]
mod clock_calls;
#[cfg(target_os = "linux")]
mod clock_files;
#[cfg(target_os = "linux")]
mod clock_readings;
#[cfg(target_os = "linux")]
mod clock_settings;
#[cfg(unix)]
mod commands;
#[cfg(unix)]
mod compare;
#[cfg(unix)]
mod config;
#[cfg(target_os = "linux")]
mod confined_searches;
#[cfg(target_os = "linux")]
mod confinement;
#[cfg(target_os = "linux")]
mod crashes;
#[cfg(target_os = "linux")]
mod crowds;
#[cfg(target_os = "linux")]
mod daily_loop;
#[cfg(target_os = "linux")]
mod differences;
#[cfg(target_os = "linux")]
mod drive;
#[cfg(target_os = "linux")]
mod drive_saving;
#[cfg(target_os = "linux")]
mod drive_shell;
#[cfg(target_os = "linux")]
mod edition_2;
#[cfg(target_os = "linux")]
mod editions;
#[cfg(target_os = "linux")]
mod environment;
#[cfg(target_os = "linux")]
mod expectations;
#[cfg(unix)]
mod explore;
#[cfg(unix)]
mod files;
#[cfg(target_os = "linux")]
mod generated_keys;
#[cfg(unix)]
mod goldens;
#[cfg(target_os = "linux")]
mod hidden_values;
#[cfg(target_os = "linux")]
mod home;
#[cfg(target_os = "linux")]
mod in_a_test;
#[cfg(target_os = "linux")]
mod incidents;
#[cfg(target_os = "linux")]
mod includes;
#[cfg(target_os = "linux")]
mod input;
#[cfg(target_os = "linux")]
mod key_reports;
#[cfg(target_os = "linux")]
mod keys;
#[cfg(unix)]
mod layout;
#[cfg(target_os = "linux")]
mod limits;
#[cfg(target_os = "linux")]
mod manual;
#[cfg(target_os = "linux")]
mod markdown;
#[cfg(unix)]
mod memory;
#[cfg(target_os = "linux")]
mod other_program;
#[cfg(unix)]
mod ownership;
#[cfg(unix)]
mod passes;
#[cfg(target_os = "linux")]
mod pictures;
#[cfg(target_os = "linux")]
mod plain_unix;
#[cfg(unix)]
mod project;
#[cfg(target_os = "linux")]
mod races;
#[cfg(target_os = "linux")]
mod rare_looks;
#[cfg(target_os = "linux")]
mod recipes;
#[cfg(unix)]
mod record;
#[cfg(target_os = "linux")]
mod release;
#[cfg(unix)]
mod reports;
#[cfg(target_os = "linux")]
mod revisions;
#[cfg(target_os = "linux")]
mod sandbox;
#[cfg(target_os = "linux")]
mod screens;
#[cfg(target_os = "linux")]
mod search_in_time;
#[cfg(target_os = "linux")]
mod search_time;
#[cfg(target_os = "linux")]
mod secrets;
#[cfg(target_os = "linux")]
mod service_settings;
#[cfg(target_os = "linux")]
mod services;
#[cfg(target_os = "linux")]
mod setup;
#[cfg(target_os = "linux")]
mod short_goldens;
#[cfg(target_os = "linux")]
mod stopping;
#[cfg(target_os = "linux")]
mod terminal;
#[cfg(target_os = "linux")]
mod ticks;
#[cfg(target_os = "linux")]
mod trace;
#[cfg(target_os = "linux")]
mod unseen;
#[cfg(target_os = "linux")]
mod upgrade;
#[cfg(target_os = "linux")]
mod waiting;

#[test]
#[cfg(not(target_os = "linux"))]
#[ignore = "the tests of executables need Linux, and the others need Unix"]
fn left_out_on_this_system() {
    panic!("run these tests on Linux");
}
