//! Builds the browser code and packs it, with the files of `public/`, into the table that `src/assets.rs` includes.

use std::error::Error;
use std::ffi::OsString;
use std::fmt::Write as _;
use std::hash::{DefaultHasher, Hasher};
use std::io::Write as _;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const TARGET: &str = "wasm32-unknown-unknown";
/// Leptos then erases the types of children, which makes each bin about 4% smaller.
const FEWER_VIEW_TYPES: &str = "--cfg=erase_components";
const SOURCES: &[&str] = &[
    "web-app/src",
    "web-app/Cargo.toml",
    "lineage-wasm/proof",
    "lineage-wasm/reader",
    "lineage-wasm/rules",
    "lineage-wasm/explain",
    "lineage-wasm/api",
    "lineage-wasm/audit",
    "Cargo.toml",
    "Cargo.lock",
];

struct Build {
    root: PathBuf,
    out: PathBuf,
    release: bool,
}

fn main() {
    if let Err(error) = run() {
        println!("cargo::error={error}");
    }
}

fn run() -> Result {
    // utoipa's macros expect its settings in each crate that has a build script.
    utoipa_config::Config::new().write_to_file();
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().ok_or("the server is outside its workspace")?.to_owned();
    let build = Build { root, out: variable("OUT_DIR")?.into(), release: variable("PROFILE")? == "release" };
    println!("cargo::rerun-if-env-changed=LINEAGE_WEB");
    println!("cargo::rerun-if-env-changed=CLIPPY_ARGS");
    println!("cargo::rerun-if-changed=../public");
    let mut files = files_under(&build.root.join("public"), "")?;
    files.retain(|(path, _)| !path.starts_with("/demo/") && !path.starts_with("/fonts/pdf/"));
    // Clippy links nothing, so it needs no Wasm.
    if env::var("LINEAGE_WEB").as_deref() != Ok("skip") && env::var_os("CLIPPY_ARGS").is_none() {
        SOURCES.iter().for_each(|path| println!("cargo::rerun-if-changed=../{path}"));
        add_target()?;
        files.extend(build.wasm()?);
    }
    build.pack(files)
}

fn variable(name: &str) -> Result<OsString> {
    env::var_os(name).ok_or_else(|| format!("cargo did not set {name}").into())
}

/// Each file with the path at which it is served.
fn files_under(folder: &Path, prefix: &str) -> Result<Vec<(String, PathBuf)>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let path = format!("{prefix}/{}", entry.file_name().to_string_lossy());
        match entry.path().is_dir() {
            true => files.extend(files_under(&entry.path(), &path)?),
            false => files.push((path, entry.path())),
        }
    }
    files.sort();
    Ok(files)
}

fn rustc_path(arguments: &[&str]) -> Result<PathBuf> {
    let output = Command::new(variable("RUSTC")?).args(arguments).output()?;
    Ok(String::from_utf8(output.stdout)?.trim().into())
}

fn add_target() -> Result {
    if rustc_path(&["--print", "target-libdir", "--target", TARGET])?.is_dir() {
        return Ok(());
    }
    println!("cargo::warning=adding the {TARGET} target with rustup");
    match Command::new("rustup").args(["target", "add", TARGET]).stdout(std::io::stderr()).status() {
        Ok(status) if status.success() => Ok(()),
        _ => Err(format!("the app needs the {TARGET} target; run `rustup target add {TARGET}` and build again").into()),
    }
}

impl Build {
    /// `target/web`, which Trunk and every profile share. `OUT_DIR` is `target/PROFILE/build/PACKAGE/out`.
    fn target_folder(&self) -> PathBuf {
        self.out.ancestors().nth(4).unwrap_or(&self.out).join("web")
    }

    fn profile_of(&self, bin: &str) -> &'static str {
        match (self.release, bin) {
            (false, _) => "wasm-dev",
            (true, "worker") => "wasm-fast",
            (true, _) => "wasm",
        }
    }

    /// Every bin of the web app, or those that `LINEAGE_WEB=only:A,B` names, under `/wasm`.
    fn wasm(&self) -> Result<Vec<(String, PathBuf)>> {
        let mut bins = Vec::new();
        for entry in fs::read_dir(self.root.join("web-app/src/bin"))? {
            bins.extend(entry?.path().file_stem().map(|stem| stem.to_string_lossy().into_owned()));
        }
        if let Some(chosen) = env::var("LINEAGE_WEB").ok().as_deref().and_then(|value| value.strip_prefix("only:")) {
            bins.retain(|bin| chosen.split(',').any(|name| name == bin));
        }
        for profile in ["wasm-dev", "wasm", "wasm-fast"] {
            let bins: Vec<_> = bins.iter().filter(|bin| self.profile_of(bin) == profile).collect();
            if !bins.is_empty() {
                self.compile(profile, &bins)?;
            }
        }
        let mut files = Vec::new();
        for bin in &bins {
            files.extend(files_under(&self.bind(bin)?, "/wasm")?);
        }
        Ok(files)
    }

    fn compile(&self, profile: &str, bins: &[&String]) -> Result {
        let mut cargo = Command::new(variable("CARGO")?);
        cargo.current_dir(&self.root).env_remove("RUSTC_WORKSPACE_WRAPPER").stdout(std::io::stderr());
        cargo.args(["build", "--locked", "-p", "lineage-web", "--profile", profile, "--target", TARGET]);
        cargo.arg("--target-dir").arg(self.target_folder()).args(bins.iter().flat_map(|bin| ["--bin", bin]));
        cargo.args((profile == "wasm-fast").then_some("--no-default-features"));
        let flags = if self.release { self.release_flags()? } else { Vec::new() };
        match cargo.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f")).status()?.success() {
            true => Ok(()),
            false => Err("the web app did not build; its errors are below".into()),
        }
    }

    /// With no path of this machine in it, two builds of one commit give one hash.
    fn release_flags(&self) -> Result<Vec<String>> {
        let cargo_home = PathBuf::from(variable("CARGO_HOME")?);
        let registries = fs::read_dir(cargo_home.join("registry/src")).into_iter().flatten().flatten();
        let mut places = vec![(rustc_path(&["--print", "sysroot"])?, "rust"), (cargo_home, "cargo")];
        places.extend(registries.map(|registry| (registry.path(), "crates")));
        places.extend([(self.root.clone(), "lineage"), (self.target_folder(), "target")]);
        let remaps = places.iter().map(|(path, name)| format!("--remap-path-prefix={}=/{name}", path.display()));
        Ok(remaps.chain(["-Ctarget-feature=+simd128".into(), FEWER_VIEW_TYPES.into()]).collect())
    }

    /// The folder of a bin's bindings, made again only if it was rebuilt.
    fn bind(&self, bin: &str) -> Result<PathBuf> {
        let input = self.target_folder().join(TARGET).join(self.profile_of(bin)).join(format!("{bin}.wasm"));
        let folder = self.out.join("bindings").join(bin);
        let modified = |path: &Path| fs::metadata(path).and_then(|metadata| metadata.modified()).ok();
        if modified(&folder.join(format!("{bin}.js"))) <= modified(&input) {
            let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
            bindgen.input_path(input).out_name(bin).web(true)?.typescript(false).omit_default_module_path(false);
            bindgen.remove_name_section(true).remove_producers_section(true).generate(&folder)?;
        }
        Ok(folder)
    }

    /// Without Trunk's lines. The icon is inline, since a browser asks for it again at every change of address.
    fn page(&self) -> Result<String> {
        let [page, icon] =
            ["public/index.html", "public/icon.svg"].map(|path| fs::read_to_string(self.root.join(path)));
        let icon: String = icon?.bytes().map(|byte| format!("%{byte:02x}")).collect();
        let page: String = page?.split_inclusive('\n').filter(|line| !line.contains("data-trunk")).collect();
        Ok(page.replace("\"/icon.svg\"", &format!("\"data:image/svg+xml,{icon}\"")))
    }

    fn pack(&self, files: Vec<(String, PathBuf)>) -> Result {
        let (mut table, mut tags, packed) = (String::from("&[\n"), Vec::new(), self.out.join("packed"));
        fs::create_dir_all(&packed)?;
        for (path, file) in files {
            let bytes = if path == "/index.html" { self.page()?.into() } else { fs::read(file)? };
            let mut hasher = DefaultHasher::new();
            hasher.write(&bytes);
            let tag = format!("{:016x}", hasher.finish());
            let (brotli, gzip) = (packed.join(format!("{tag}.br")), packed.join(format!("{tag}.gz")));
            if !gzip.exists() {
                fs::write(&brotli, self.brotli(&bytes)?)?;
                fs::write(&gzip, self.gzip(&bytes)?)?;
            }
            writeln!(
                table,
                "Asset {{ path: {path:?}, tag: {tag:?}, brotli: include_bytes!({brotli:?}), gzip: include_bytes!({gzip:?}) }},"
            )?;
            tags.push(tag);
        }
        for (_, file) in files_under(&packed, "")? {
            if !tags.iter().any(|tag| file.file_stem().is_some_and(|stem| stem == tag.as_str())) {
                fs::remove_file(file)?;
            }
        }
        Ok(fs::write(self.out.join("assets.rs"), table + "]")?)
    }

    fn brotli(&self, bytes: &[u8]) -> Result<Vec<u8>> {
        let mut writer = brotli::CompressorWriter::new(Vec::new(), 1 << 16, if self.release { 11 } else { 0 }, 22);
        writer.write_all(bytes)?;
        Ok(writer.into_inner())
    }

    fn gzip(&self, bytes: &[u8]) -> Result<Vec<u8>> {
        let level = if self.release { flate2::Compression::best() } else { flate2::Compression::fast() };
        let mut writer = flate2::write::GzEncoder::new(Vec::new(), level);
        writer.write_all(bytes)?;
        Ok(writer.finish()?)
    }
}
