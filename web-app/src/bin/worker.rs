//! The worker: it runs one job away from the page's thread, or does the proving for another worker's job.

use lineage_web::jobs::Job;
use lineage_web::platform::{languages, prover, worker};

fn main() {
    if prover::is_this_worker() {
        return prover::serve();
    }
    languages::install_given();
    worker::serve(Job::run);
}
