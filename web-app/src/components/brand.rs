//! Who is speaking: the operator's name and logo above a page, and whom to ask beneath it.

use leptos::prelude::*;
use lineage_api::Brand;
use lineage_explain::words::Words;

use super::link;

/// With no `home`, it is no link.
pub fn letterhead(brand: &Brand, home: Option<String>) -> AnyView {
    // The name stands beside the logo, and says the same.
    let logo = brand.logo.clone().map(|path| view! { <img class="logo" src=path alt="" /> });
    let inside = view! { {logo}<bdi>{brand.name.clone()}</bdi> }.into_any();
    match home.filter(|_| brand.name.is_some()) {
        Some(home) => view! { <a class="brand" href=home>{inside}</a> }.into_any(),
        None => view! { <p class="brand">{inside}</p> }.into_any(),
    }
}

pub fn contact(words: Words, brand: &Brand) -> Option<AnyView> {
    let contact = brand.contact.as_deref()?;
    let href = match contact {
        _ if contact.contains(char::is_whitespace) => None,
        _ if contact.starts_with("https://") => Some(contact.to_owned()),
        _ if contact.contains('@') && !contact.contains([':', '?']) => Some(format!("mailto:{contact}")),
        _ => None,
    };
    let line =
        view! { <footer class="foot"><p>{words.text("questions-to")}" "<bdi>{link(href, contact)}</bdi></p></footer> };
    Some(line.into_any())
}
