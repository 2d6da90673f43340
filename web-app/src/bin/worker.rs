//! The worker: it runs one job away from the page's thread.

fn main() {
    lineage_web::platform::languages::install_given();
    lineage_web::platform::worker::serve(lineage_web::jobs::Job::run);
}
