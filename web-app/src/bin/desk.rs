//! Home, people, outcomes, the review queue, the back-test and the Audit page.

fn main() {
    lineage_web::platform::languages::install_given();
    leptos::mount::mount_to_body(lineage_web::pages::desk);
}
