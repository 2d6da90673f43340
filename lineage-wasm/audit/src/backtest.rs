//! A back-test over a server's records, each proved and none left out.

use lineage_proof::log::Kind;
use lineage_proof::verify::{Checked, Claim, check_run, check_whole};
use lineage_rules::domain::Version;
use lineage_rules::whatif::{Backtest, Backtester, Next};

use super::{CheckError, Client, Transport};

impl<T: Transport> Client<T> {
    /// Streams the log, as of the server's newest checkpoint, through `test`. Only an auditor is sent it.
    /// `progress` is told how many entries of how many are done.
    pub async fn backtest(
        &mut self,
        mut test: Backtester,
        mut progress: impl FnMut(u64, u64),
    ) -> Result<Backtest, CheckError> {
        let since = self.trust.size().map(|size| ("since", size.to_string()));
        let mut bundle = self.range(since.into_iter().collect()).await?;
        let (checkpoint, _) = self.trust.admit(&bundle)?;
        let mut done = 0;
        loop {
            if bundle.runs.is_empty() && done < checkpoint.size {
                return Err(Claim::NoGaps.fails(done, "the checkpoint covers it, but it was not sent").into());
            }
            'bundle: for run in &bundle.runs {
                if run.start != done {
                    return Err(Claim::NoGaps.fails(done, format!("entry {} was sent in its place", run.start)).into());
                }
                for entry in check_run(run, &checkpoint)? {
                    done += 1;
                    if feed(&mut test, &self.domain, entry)? == Next::StartAgain {
                        done = 0;
                        break 'bundle;
                    }
                }
            }
            progress(done, checkpoint.size);
            if done == checkpoint.size {
                return Ok(test.finish());
            }
            bundle = self.range(vec![("from", done.to_string()), ("size", checkpoint.size.to_string())]).await?;
        }
    }
}

fn feed(test: &mut Backtester, domain: &str, entry: Checked) -> Result<Next, CheckError> {
    match entry {
        Checked::Record(record) if record.envelope.domain == domain => {
            check_whole(&record)?;
            if record.kind() != Kind::Domain {
                return Ok(test.take(&record));
            }
            test.add_version(Version::of(&record).map_err(|_| CheckError::unknown(record.index))?);
        }
        Checked::Leaf(index, leaf) if leaf.domain == domain => {
            return Err(match leaf.known_kind() {
                Some(_) => Claim::NoGaps.fails(index, "its leaf names this domain, but its record was not sent").into(),
                None => CheckError::unknown(index),
            });
        }
        Checked::Unknown(index) => return Err(CheckError::unknown(index)),
        Checked::Record(..) | Checked::Leaf(..) => {}
    }
    Ok(Next::Continue)
}
