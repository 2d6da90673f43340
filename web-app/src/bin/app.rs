//! Home, rows, decisions and what-ifs.

fn main() {
    leptos::mount::mount_to_body(lineage_web::pages::app);
}
