//! An operator's language files, and the scripts in which a page fetches one language.

pub mod folder;

use std::sync::LazyLock;

use lineage_api::to_json;
use lineage_explain::words::Language;
use lineage_explain::words::files::Readers;
use lineage_proof::log::Digest;

/// A JavaScript module. One form then serves the app, a static export, and the widget under any bundler.
pub struct Script {
    /// Where it is served.
    pub path: String,
    /// Changes with its content.
    pub tag: String,
    pub text: String,
}

impl Script {
    fn new(name: &str, text: String) -> Self {
        Self { path: format!("/languages/{name}.js"), tag: Digest::of(&text).short().to_string(), text }
    }

    /// Of the languages that are installed when it is first called.
    pub fn all() -> &'static [Self] {
        static SCRIPTS: LazyLock<Vec<Script>> = LazyLock::new(|| {
            let (mut scripts, mut table) = (Vec::new(), String::new());
            for language in Language::all() {
                let tag = language.tag();
                for (name, readers) in [(tag.into(), Readers::Customers), (format!("{tag}.staff"), Readers::Staff)] {
                    let messages = to_json(&language.for_readers(readers));
                    scripts.push(Script::new(&name, format!("export default {messages};\n")));
                    table += &format!("  ['{}', () => import('./{name}.js')],\n", name.to_ascii_lowercase());
                }
            }
            scripts.push(Script::new(
                "index",
                include_str!("index.js").replace("  // The server lists its files here.\n", &table),
            ));
            scripts
        });
        &SCRIPTS
    }

    pub fn at(path: &str) -> Option<&'static Self> {
        path.starts_with("/languages/").then(|| Self::all().iter().find(|script| script.path == path)).flatten()
    }
}
