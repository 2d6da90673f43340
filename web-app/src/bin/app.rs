//! Rows, decisions and what-ifs.

fn main() {
    lineage_web::platform::languages::install_given();
    leptos::mount::mount_to_body(lineage_web::pages::app);
}
