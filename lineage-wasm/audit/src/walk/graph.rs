//! The graph of references, one node's edges at a time.

use lineage_proof::log::Digest;
use lineage_proof::value::{Map, Set};

use super::references::{fields, mentions};
use super::source::present;
use super::wire::{EntryContent, Items, Match};
use super::{Via, WalkSource};
use crate::commit::CommitManifest;
use crate::{CheckError, Transport};

const PAGE: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Entry(u64),
    Ref(Digest),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edge {
    /// The field that makes the reference.
    pub label: String,
    pub node: Node,
    /// The semantic ID of an object. The server's word.
    pub name: Option<String>,
}

impl<T: Transport> WalkSource<T> {
    /// A page of what a node refers to.
    pub async fn references(&self, node: Node, after: Option<String>) -> Result<Items<Edge>, CheckError> {
        let all = match node {
            Node::Entry(index) => self.named_by_entry(index).await?,
            Node::Ref(hash) => {
                let payload = self.object(hash).await?.map(|stored| stored.payload).unwrap_or_default();
                let named = fields(&serde_json::from_slice(&payload).unwrap_or_default());
                let paths: Map<_, _> = named.into_iter().rev().map(|(path, hash)| (hash, path)).collect();
                let label = |hash| paths.get(&hash).map_or(Via::Payload.words(), String::as_str).to_owned();
                mentions(&payload).into_iter().map(|hash| (label(hash), Node::Ref(hash))).collect()
            }
        };
        let start = after.and_then(|after| after.parse().ok()).unwrap_or(0);
        let next = (all.len() > start + PAGE).then(|| (start + PAGE).to_string());
        let mut items = Vec::new();
        for (label, node) in all.into_iter().skip(start).take(PAGE) {
            let name = match node {
                Node::Ref(hash) => {
                    present(self.json::<lineage_proof::log::Object>(&format!("/v1/objects/{hash}"), &[]).await)?
                }
                Node::Entry(_) => None,
            };
            items.push(Edge { label, node, name: name.map(|object| object.semantic_id) });
        }
        Ok(Items { items, next })
    }

    async fn named_by_entry(&self, index: u64) -> Result<Vec<(String, Node)>, CheckError> {
        let entry = self.entry(index).await?;
        let behind = present(self.json::<EntryContent>(&format!("/api/walk/entries/{index}"), &[]).await)?;
        let manifest = behind.and_then(|behind| serde_json::from_str::<CommitManifest>(&behind.manifest?).ok());
        let carried = manifest.iter().flat_map(|manifest| &manifest.objects).map(|object| (Via::Carried, object.hash));
        let named = [(Via::TransitionRef, entry.transition_ref), (Via::TransitionFn, entry.header.transition_fn)];
        let mut seen = Set::default();
        let refs = named.into_iter().chain(carried).filter(|(_, hash)| seen.insert(*hash));
        let before = index.checked_sub(1).map(|index| (Via::PrevEntryHash, Node::Entry(index)));
        let edges = refs.map(|(via, hash)| (via, Node::Ref(hash))).chain(before);
        Ok(edges.map(|(via, node)| (via.words().into(), node)).collect())
    }

    /// A page of what refers to a node. That the list is whole is the server's word.
    pub async fn referrers(&self, node: Node, after: Option<String>) -> Result<Items<Edge>, CheckError> {
        let hash = match node {
            Node::Entry(index) => self.entry(index).await?.entry_hash,
            Node::Ref(hash) => hash,
        };
        let pairs: Vec<_> = [("limit", PAGE.to_string())].into_iter().chain(after.map(|at| ("after", at))).collect();
        let page: Items<Match> = self.json(&format!("/api/walk/referrers/{hash}"), &pairs).await?;
        let edge = |Match { entry, via, object, name }| Edge {
            label: via.words().into(),
            node: object.map_or(Node::Entry(entry), Node::Ref),
            name,
        };
        let mut seen = Set::from_iter([node]);
        Ok(Items {
            items: page.items.into_iter().map(edge).filter(|edge| seen.insert(edge.node)).collect(),
            next: page.next,
        })
    }
}
