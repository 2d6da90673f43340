//! The provenance workbench.

fn main() {
    leptos::mount::mount_to_body(lineage_web::pages::workbench);
}
