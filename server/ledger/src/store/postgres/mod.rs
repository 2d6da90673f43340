//! The engine that several servers can share.

mod address;
mod tls;

use std::cell::RefCell;
use std::collections::HashMap;
use std::error::Error as _;
use std::time::Duration;

use address::PostgresAddress;
use postgres::error::SqlState;
use postgres::types::{ToSql, Type};
use postgres::{Client, Config, Row, Statement};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::sql::{CLOSING_TIME, Cell, Cells, Insert, Param, Sql, Transaction};
use super::tables::placeholders;
use crate::error::{Error, Result, internal};

/// Every statement is written for an index, and a plan made while a table was small would keep scanning it.
/// A commit must be durable before it is acknowledged, whatever the database's default.
const SETTINGS: &str = "SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off; SET lock_timeout = '60s';
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'";

/// Read committed, so that the statements after the lock see its last holder's commit. The number is "lineage" in ASCII.
/// The timeout frees the lock of a server that froze or was cut off.
const BEGIN_WRITE: &str =
    "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '5min';
    SELECT pg_advisory_xact_lock(30515220452894565)";

/// Every connection shares this lock for as long as it lasts, so whoever gets it alone has the database alone.
const PRESENCE: i64 = 30515220452894566;

const BEGIN_READ: &str = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";

pub struct Database {
    config: Config,
    tls: MakeRustlsConnect,
}

struct Connection {
    client: RefCell<Client>,
    prepared: RefCell<HashMap<String, Statement>>,
}

impl Database {
    pub fn new(url: &str) -> Result<Self> {
        let PostgresAddress { mut config, check, identity } =
            PostgresAddress::parse(url, &|name| std::env::var(name).ok())?;
        if config.get_connect_timeout().is_none() {
            config.connect_timeout(Duration::from_secs(10));
        }
        config.application_name("lineage").keepalives_idle(Duration::from_secs(30));
        config.tcp_user_timeout(Duration::from_secs(60));
        Ok(Self { config, tls: MakeRustlsConnect::new(tls::client_config(&check, identity.as_ref())?) })
    }

    pub fn connect(&self) -> Result<Box<dyn Sql>> {
        let mut client = self.config.connect(self.tls.clone()).map_err(failed_connection)?;
        client.batch_execute(&format!("{SETTINGS}; SELECT pg_advisory_lock_shared({PRESENCE})"))?;
        Ok(Box::new(Connection { client: client.into(), prepared: RefCell::default() }))
    }
}

fn failed_connection(error: postgres::Error) -> Error {
    let cause = error.source().and_then(|cause| cause.downcast_ref::<std::io::Error>()?.get_ref()?.downcast_ref());
    let advice = match cause {
        Some(rustls::Error::InvalidCertificate(_)) => {
            "; name its issuer with sslrootcert=FILE. Issuer and name are both checked, \
             unless uselibpqcompat=true gives sslmode the meanings that it has in psql"
        }
        _ => "",
    };
    internal(format!("{}{advice}", Error::from(error)))
}

/// A server's detail line may quote stored values, so it is left out.
impl From<postgres::Error> for Error {
    fn from(error: postgres::Error) -> Self {
        match (error.as_db_error(), error.source()) {
            (Some(refusal), _) => internal(refusal.message()),
            (None, Some(cause)) => internal(format!("{error}: {cause}")),
            (None, None) => internal(error),
        }
    }
}

fn bound<'a>(params: &'a [Param]) -> Vec<&'a (dyn ToSql + Sync)> {
    let one = |param: &'a Param| -> &'a (dyn ToSql + Sync) {
        match param {
            Param::Int(number) => number,
            Param::Bytes(bytes) => bytes,
        }
    };
    params.iter().map(one).collect()
}

/// One column of `rows`, as an array.
fn column<'a>(rows: &[Vec<Param<'a>>], at: usize) -> Box<dyn ToSql + Sync + 'a> {
    let (mut numbers, mut blobs) = (Vec::<i64>::new(), Vec::<&'a [u8]>::new());
    for param in rows.iter().filter_map(|row| row.get(at)) {
        match *param {
            Param::Int(number) => numbers.push(number),
            Param::Bytes(bytes) => blobs.push(bytes),
        }
    }
    if blobs.is_empty() { Box::new(numbers) } else { Box::new(blobs) }
}

fn cells(row: &Row) -> Result<Cells> {
    let cell = |(at, column): (usize, &postgres::Column)| {
        let cell = match *column.type_() {
            Type::INT8 => row.try_get::<_, Option<i64>>(at)?.map(Cell::Int),
            Type::INT4 => row.try_get::<_, Option<i32>>(at)?.map(|number| Cell::Int(number.into())),
            _ => row.try_get::<_, Option<Vec<u8>>>(at)?.map(Cell::Bytes),
        };
        Ok(cell.unwrap_or(Cell::Null))
    };
    row.columns().iter().enumerate().map(cell).collect::<Result<_>>().map(Cells)
}

impl Connection {
    fn prepare(&self, statement: &str, params: &[Param]) -> Result<Statement> {
        self.prepare_as(statement, params, Type::INT8, Type::BYTEA)
    }

    /// With the type `int` for each of `params` that is a number, and `bytes` for the others.
    fn prepare_as(&self, statement: &str, params: &[Param], int: Type, bytes: Type) -> Result<Statement> {
        if let Some(prepared) = self.prepared.borrow().get(statement) {
            return Ok(prepared.clone());
        }
        let types = params.iter().map(|param| if matches!(param, Param::Int(_)) { int.clone() } else { bytes.clone() });
        let prepared = self.client.borrow_mut().prepare_typed(statement, &types.collect::<Vec<_>>())?;
        self.prepared.borrow_mut().insert(statement.to_owned(), prepared.clone());
        Ok(prepared)
    }
}

impl Sql for Connection {
    fn begin(&self, kind: Transaction) -> Result<()> {
        self.run_script(if kind == Transaction::Write { BEGIN_WRITE } else { BEGIN_READ })
    }

    fn run_script(&self, script: &str) -> Result<()> {
        Ok(self.client.borrow_mut().batch_execute(script)?)
    }

    fn run(&self, statement: &str, params: &[Param]) -> Result<u64> {
        let prepared = self.prepare(statement, params)?;
        Ok(self.client.borrow_mut().execute(&prepared, &bound(params))?)
    }

    fn query(&self, statement: &str, params: &[Param]) -> Result<Vec<Cells>> {
        let prepared = self.prepare(statement, params)?;
        self.client.borrow_mut().query(&prepared, &bound(params))?.iter().map(cells).collect()
    }

    fn insert(&self, insert: &Insert, rows: &[Vec<Param>]) -> Result<()> {
        let Some(first) = rows.first() else { return Ok(()) };
        let arrays = placeholders(0..first.len());
        let statement = format!("INSERT INTO {} SELECT * FROM unnest{arrays} {}", insert.table, insert.conflict);
        let prepared = self.prepare_as(&statement, first, Type::INT8_ARRAY, Type::BYTEA_ARRAY)?;
        let columns: Vec<_> = (0..first.len()).map(|at| column(rows, at)).collect();
        let params: Vec<&(dyn ToSql + Sync)> = columns.iter().map(|column| &**column as &(dyn ToSql + Sync)).collect();
        self.client.borrow_mut().execute(&prepared, &params)?;
        Ok(())
    }

    fn has_table(&self, name: &str) -> Result<bool> {
        let statement = "SELECT 1 FROM pg_tables WHERE schemaname = current_schema() AND tablename::text = $1";
        Ok(self.client.borrow_mut().query_opt(statement, &[&name])?.is_some())
    }

    fn exclude_others(&self) -> Result<bool> {
        let wait = CLOSING_TIME.as_millis();
        let script = format!("BEGIN; SET LOCAL lock_timeout = {wait}; SELECT pg_advisory_lock({PRESENCE}); COMMIT");
        match self.client.borrow_mut().batch_execute(&script) {
            Err(error) if error.code() == Some(&SqlState::LOCK_NOT_AVAILABLE) => Ok(false),
            locked => Ok(locked.map(|()| true)?),
        }
    }

    fn define(&self, schema: &str) -> Result<()> {
        self.run_script(&schema.replace("BLOB", "BYTEA").replace("INTEGER", "BIGINT").replace(" WITHOUT ROWID", ""))
    }
}
