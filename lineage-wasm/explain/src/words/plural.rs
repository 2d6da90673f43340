//! CLDR's plural category of a whole number. A browser and Node have the tables, so the Wasm holds none.

pub(super) const CATEGORIES: [&str; 6] = ["zero", "one", "two", "few", "many", "other"];

#[cfg(target_arch = "wasm32")]
pub(super) fn category(language: &str, n: u64) -> String {
    let languages = js_sys::Array::of1(&language.into());
    js_sys::Intl::PluralRules::new(&languages, &js_sys::Object::new()).select(n as f64).into()
}

#[cfg(not(target_arch = "wasm32"))]
pub(super) fn category(language: &str, n: u64) -> String {
    use intl_pluralrules::{PluralRuleType, PluralRules};
    let rules = super::wanted::and_broader(language).find_map(|tag| {
        PluralRules::create(tag.parse::<unic_langid::LanguageIdentifier>().ok()?, PluralRuleType::CARDINAL).ok()
    });
    let category = rules.and_then(|rules| rules.select(n).ok());
    category.map_or("other", |category| CATEGORIES[category as usize]).into()
}
