//! The review queue, the back-test and the Audit page.

fn main() {
    leptos::mount::mount_to_body(lineage_web::pages::desk);
}
