//! The one table of the caller's variables that installed software needs, and of the folders that
//! it keeps in the caller's home.

use std::env;
use std::path::PathBuf;

/// A `*` stands for any text.
pub const VARIABLES: &[&str] = &[
    "PATH",
    "LD_LIBRARY_PATH",
    "DYLD_*LIBRARY_PATH",
    // Python
    "VIRTUAL_ENV",
    "CONDA_PREFIX",
    "PYTHONPATH",
    "PYENV_VERSION",
    "UV_PROJECT_ENVIRONMENT",
    // Rust. With other flags, `cargo run` would build everything again.
    "RUSTUP_TOOLCHAIN",
    "CARGO_TARGET_DIR",
    "*RUSTFLAGS",
    // Other languages
    "GOROOT",
    "GOMODCACHE",
    "NODE_PATH",
    "JAVA_HOME",
    "DOTNET_ROOT",
    "GEM_HOME",
    "GEM_PATH",
    "PERL5LIB",
    // Coverage and sanitizers
    "COVERAGE_*",
    "LLVM_PROFILE_FILE",
    "NODE_V8_COVERAGE",
    "GOCOVERDIR",
    "GCOV_PREFIX*",
    "*SAN_OPTIONS",
];

/// Each variable, and where its folder is unless the caller has set it.
const FOLDERS: [(&str, Base, &str); 13] = [
    ("PYTHONUSERBASE", Base::Home, ".local"),
    ("PYENV_ROOT", Base::Home, ".pyenv"),
    ("UV_CACHE_DIR", Base::Cache, "uv"),
    ("UV_PYTHON_INSTALL_DIR", Base::Data, "uv/python"),
    ("UV_TOOL_DIR", Base::Data, "uv/tools"),
    ("npm_config_cache", Base::Home, ".npm"),
    ("VOLTA_HOME", Base::Home, ".volta"),
    ("RUSTUP_HOME", Base::Home, ".rustup"),
    ("CARGO_HOME", Base::Home, ".cargo"),
    ("GOPATH", Base::Home, "go"),
    ("GOCACHE", Base::Cache, "go-build"),
    ("ASDF_DATA_DIR", Base::Home, ".asdf"),
    ("MISE_DATA_DIR", Base::Data, "mise"),
];

#[derive(Clone, Copy)]
enum Base {
    Home,
    Cache,
    Data,
}

/// Each folder comes with the variable that points its tool there.
pub fn folders() -> impl Iterator<Item = (&'static str, PathBuf)> {
    let given = |name: &str| env::var_os(name).filter(|it| !it.is_empty()).map(PathBuf::from);
    let home = env::home_dir();
    let cache = given("XDG_CACHE_HOME").or_else(|| Some(home.as_ref()?.join(".cache")));
    let data = given("XDG_DATA_HOME").or_else(|| Some(home.as_ref()?.join(".local/share")));
    FOLDERS.into_iter().filter_map(move |(name, base, below)| {
        let base = match base {
            Base::Home => &home,
            Base::Cache => &cache,
            Base::Data => &data,
        };
        // npm reads its variables in either case.
        let folder = given(name).or_else(|| given(&name.to_uppercase()));
        Some((name, folder.or_else(|| Some(base.as_ref()?.join(below)))?))
    })
}
