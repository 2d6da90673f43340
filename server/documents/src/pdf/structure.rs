//! A PDF's tags: what each text is, and in which order a screen reader takes them.

use krilla::tagging::{Identifier, Node, TagGroup, TagKind, TagTree};

/// A place in a [`Structure`].
#[derive(Clone, Copy)]
pub struct Element(usize);

/// Its elements are made as the text is laid out, and get their content as the pages are drawn.
#[derive(Default)]
pub struct Structure {
    /// In reading order, so each follows its parent.
    elements: Vec<(Option<Element>, TagGroup)>,
}

impl Structure {
    pub fn add(&mut self, parent: Option<Element>, tag: impl Into<TagKind>) -> Element {
        self.elements.push((parent, TagGroup::new(tag)));
        Element(self.elements.len() - 1)
    }

    pub fn fill(&mut self, Element(place): Element, content: Identifier) {
        self.elements[place].1.push(content);
    }

    pub fn into_tree(mut self, language: &str) -> TagTree {
        let mut tree = TagTree::new().with_lang(Some(language.into()));
        // Taken from the end, an element is whole before it joins its parent, and joins after its later siblings.
        while let Some((parent, mut group)) = self.elements.pop() {
            if matches!(group.children.first(), Some(Node::Group(_))) {
                group.children.reverse();
            }
            match parent {
                Some(Element(place)) => self.elements[place].1.push(group),
                None => tree.push(group),
            }
        }
        tree.children.reverse();
        tree
    }
}
