//! The worker: it runs one job away from the page's thread, or helps with another worker's job.

use lineage_web::jobs::Job;
use lineage_web::platform::{helpers, languages, worker};

fn main() {
    if helpers::is_this_worker() {
        return helpers::serve();
    }
    languages::install_given();
    worker::serve(Job::run);
}
