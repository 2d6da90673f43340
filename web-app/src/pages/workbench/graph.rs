//! The graph of references around one node. Each side grows outward, and any node can become the centre.

use leptos::prelude::*;
use lineage_audit::walk::wire::Items;
use lineage_audit::walk::{Edge, Node, Walk};

use super::payload::payload;
use super::{fetched, href, source};
use crate::components::disclosure;
use crate::pages::context::{App, reactive};
use crate::pages::forms::button;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Way {
    Referrers,
    References,
}

fn target(node: Node) -> String {
    match node {
        Node::Entry(index) => index.to_string(),
        Node::Ref(hash) => hash.to_string(),
    }
}

fn title(node: Node) -> String {
    match node {
        Node::Entry(index) => format!("Entry {index}"),
        Node::Ref(hash) => format!("{}…", hash.short()),
    }
}

pub fn graph(app: App, walk: &Walk) -> AnyView {
    let (focus, first) = (app.router.param("focus"), Node::Ref(walk.start.unwrap_or(walk.subject)));
    let around = move || {
        let node = focus.get().and_then(|text| text.parse().map(Node::Entry).or(text.parse().map(Node::Ref)).ok());
        untrack(|| around(app, node.unwrap_or(first)))
    };
    view! {
        <section class="card">
            <h2>"The graph"</h2>
            <p class="muted">"Names, and what refers to a node, are the server's word. Walk from a node to check it."</p>
            {reactive(around)}
        </section>
    }
    .into_any()
}

fn around(app: App, node: Node) -> AnyView {
    let side = |way, class, words| {
        view! { <div class=class><h3 class="part-title">{words}</h3>{edges(app, node, way, None)}</div> }
    };
    let bytes = match node {
        Node::Ref(hash) => {
            Some(disclosure("Payload of the centre".into(), Box::new(move || untrack(|| payload(app, hash)))))
        }
        Node::Entry(_) => None,
    };
    view! {
        <div class="graph">
            {side(Way::Referrers, "side referrers", "Refers to this")}
            <div class="centre"><strong>{title(node)}</strong><a href=href(app, target(node))>"Walk from here"</a></div>
            {side(Way::References, "side references", "This refers to")}
        </div>
        {bytes}
    }
    .into_any()
}

/// One page of a node's edges, and the way to the next.
fn edges(app: App, node: Node, way: Way, after: Option<String>) -> AnyView {
    let (source, is_first) = (source(app), after.is_none());
    let page = async move {
        match way {
            Way::Referrers => source.referrers(node, after).await,
            Way::References => source.references(node, after).await,
        }
    };
    fetched(page, move |Items { items, next }| {
        if is_first && items.is_empty() && next.is_none() {
            return view! { <p class="muted">"Nothing that you may read."</p> }.into_any();
        }
        let wanted = RwSignal::new(false);
        let rest = next.map(|next| {
            reactive(move || match wanted.get() {
                true => untrack(|| edges(app, node, way, Some(next.clone()))),
                false => button("Show more", move || wanted.set(true)),
            })
        });
        view! { <ul class="edges">{items.into_iter().map(|one| edge(app, one, way)).collect_view()}</ul>{rest} }
            .into_any()
    })
}

fn edge(app: App, Edge { label, node, name }: Edge, way: Way) -> AnyView {
    let open = RwSignal::new(false);
    let further = reactive(move || if open.get() { untrack(|| edges(app, node, way, None)) } else { ().into_any() });
    let note = if name.is_some() { format!("{label} · {}", title(node)) } else { label };
    let name = name.map_or(title(node), |name| name.strip_prefix("world/").unwrap_or(&name).into());
    let expand = format!("Expand {name}");
    view! {
        <li>
            <div class="node">
                <a href=app.address().with("focus", [target(node)]).href()>{name}<span>{note}</span></a>
                <button type="button" class="button" aria-label=expand aria-expanded=move || open.get().to_string()
                    on:click=move |_| open.set(!open.get_untracked())>{move || if open.get() { "−" } else { "+" }}</button>
            </div>
            {further}
        </li>
    }
    .into_any()
}
