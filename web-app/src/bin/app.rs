//! The single-page app.

fn main() {
    leptos::mount::mount_to_body(lineage_web::pages::app);
}
