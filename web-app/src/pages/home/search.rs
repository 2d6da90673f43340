//! One box for a row, an effect id, a hash, a name or a pasted receipt.

use leptos::prelude::*;
use lineage_api::PagePath;
use lineage_audit::{CheckError, Client, escape};
use lineage_proof::value::RowKey;

use crate::components::Links;
use crate::pages::context::App;
use crate::pages::forms::ask;
use crate::platform::Wire;

/// How many entities a bare id is looked for in.
const MAX_ENTITIES: usize = 24;

pub fn search(app: App, domain: String) -> AnyView {
    let note = RwSignal::new(String::new());
    let submit = move |typed: String| {
        let (access, domain) = (app.access.get_untracked(), domain.clone());
        let query = app.address().get("as").map(|role| format!("as={}", escape(&role))).unwrap_or_default();
        note.set("Searching…".into());
        wasm_bindgen_futures::spawn_local(async move {
            let links = Links { domain: domain.clone(), query, ..Links::default() };
            let found = access.read(&domain, async |client| find(client, &links, &typed).await).await;
            // The reader has moved on if the box has gone.
            match (note.try_set(String::new()), found) {
                (Some(_), _) => {}
                (_, Ok(Some(href))) => app.router.go(&href),
                (_, Ok(None)) => note.set(format!(
                    "No row or decision that you may see is called “{typed}”. Name a row as its kind and its id."
                )),
                (_, Err(error)) => note.set(format!("The search stopped: {error}.")),
            }
        });
    };
    view! {
        <div role="search">
            {ask("Find", "A row such as Deal 42, an effect id, a hash, a name or a receipt", "search", "Search", Box::new(submit))}
            <p class="muted" role="status">{note}</p>
        </div>
    }
    .into_any()
}

/// Whether the server has an answer to `pairs` for this reader.
async fn exists(client: &mut Client<Wire>, pairs: Vec<(&str, String)>) -> Result<bool, CheckError> {
    match client.fetch("", [pairs, vec![("limit", "1".into())]].concat(), None).await {
        Err(error) if error.is_not_found() => Ok(false),
        other => other.map(|_| true),
    }
}

async fn find(client: &mut Client<Wire>, links: &Links, typed: &str) -> Result<Option<String>, CheckError> {
    let workbench = format!("{}?q={}", PagePath::Workbench, escape(typed));
    if typed.starts_with(['{', '"']) || typed.starts_with("sha256:") {
        return Ok(Some(workbench));
    }
    if exists(client, vec![("effectId", typed.into())]).await? {
        return Ok(Some(links.decision(typed)));
    }
    let versions = client.fetch("", vec![("limit", "1".into())], None).await?.versions;
    let (domain, mut rows) = (versions.newest(), Vec::new());
    if let Some((kind, id)) = typed.split_once([' ', '/', ':', '#']) {
        let declared = domain.entities.iter().find(|entity| entity.name.eq_ignore_ascii_case(kind));
        let entity = declared.map(|entity| entity.name.as_str()).or(domain.open.then_some(kind));
        rows.extend(entity.map(|entity| RowKey::new(entity, id.trim_start_matches([' ', '#']))));
    }
    rows.extend(domain.entities.iter().take(MAX_ENTITIES).map(|entity| RowKey::new(&entity.name, typed)));
    for row in rows {
        if exists(client, vec![("entity", row.entity.to_string()), ("id", row.id.to_string())]).await? {
            return Ok(Some(links.row(&row)));
        }
    }
    let is_hash = typed.len() >= 8 && typed.bytes().all(|digit| digit.is_ascii_hexdigit());
    Ok((is_hash || typed.contains('/')).then_some(workbench))
}
