//! One error type. Its class gives the HTTP status and the exit code.

use axum_core::response::{IntoResponse, Response};
use http::{StatusCode, header};
use lineage_api::{Damage, ErrorDetail, ErrorReply};
use lineage_audit::CheckError;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub class: Class,
    pub message: String,
}

/// The names are those of the error envelope.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    BadRequest,
    InvalidSession,
    SessionAbsent,
    SessionUnknown,
    SessionExpired,
    Forbidden,
    NotFound,
    /// The request is sound, but what it concerns is no longer as it needs.
    Conflict,
    MethodNotAllowed,
    RequestTimeout,
    PayloadTooLarge,
    /// An idempotency key was used for other content.
    KeyReused,
    /// The work is past a stated size.
    TooMuchWork,
    /// With the seconds to wait.
    RateLimited(u64),
    /// A commit failed in a way that may have left it stored.
    CommitUncertain,
    Unavailable,
    Internal,
    Startup,
    Integrity,
    /// A stored record does not match its hash. Unlike other failures of ours, this is told to the caller.
    Damaged(Damage),
}

impl Class {
    pub fn because(self, message: impl ToString) -> Error {
        Error { class: self, message: message.to_string() }
    }

    pub fn name(self) -> String {
        match self {
            Self::RateLimited(_) => "RateLimited".into(),
            Self::Startup | Self::Integrity | Self::Damaged(_) => "Internal".into(),
            class => format!("{class:?}"),
        }
    }

    pub fn status(self) -> u16 {
        match self {
            Self::BadRequest | Self::InvalidSession => 400,
            Self::SessionAbsent | Self::SessionUnknown | Self::SessionExpired => 401,
            Self::Forbidden => 403,
            Self::NotFound => 404,
            Self::Conflict => 409,
            Self::MethodNotAllowed => 405,
            Self::RequestTimeout => 408,
            Self::PayloadTooLarge => 413,
            Self::KeyReused | Self::TooMuchWork => 422,
            Self::RateLimited(_) => 429,
            Self::Internal | Self::Startup | Self::Integrity | Self::Damaged(_) => 500,
            Self::CommitUncertain | Self::Unavailable => 503,
        }
    }

    pub fn exit_code(self) -> u8 {
        match self {
            Self::Startup => 2,
            Self::Integrity | Self::Damaged(_) => 3,
            _ => 1,
        }
    }
}

pub fn bad_request(message: impl ToString) -> Error {
    Class::BadRequest.because(message)
}

pub fn not_found(message: impl ToString) -> Error {
    Class::NotFound.because(message)
}

pub fn forbidden(message: impl ToString) -> Error {
    Class::Forbidden.because(message)
}

pub fn internal(message: impl ToString) -> Error {
    Class::Internal.because(message)
}

impl Error {
    /// Puts a place, such as a file and a line, before the message.
    pub fn at(self, place: impl std::fmt::Display) -> Self {
        Self { message: format!("{place}: {}", self.message), ..self }
    }

    /// Whether the sender is at fault, so that other items of the same batch can go on.
    pub fn is_refusal(&self) -> bool {
        self.class.status() < 500
    }

    /// As a caller may see it: a failure of ours says nothing of its cause.
    pub fn envelope(&self) -> ErrorReply {
        let message = if self.class.status() == 500 { "internal store failure" } else { &self.message };
        let damage = if let Class::Damaged(damage) = self.class { Some(damage) } else { None };
        ErrorReply { error: ErrorDetail { class: self.class.name(), message: message.into(), damage } }
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        internal(error)
    }
}

impl From<CheckError> for Error {
    fn from(error: CheckError) -> Self {
        if matches!(error, CheckError::Fault(_)) { Class::Integrity } else { Class::BadRequest }.because(error)
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        if !self.is_refusal() {
            tracing::error!(error = %self, "a request failed");
        }
        let status = StatusCode::from_u16(self.class.status()).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let retry = match self.class {
            Class::RateLimited(seconds) => Some([(header::RETRY_AFTER, seconds.to_string())]),
            _ => None,
        };
        (status, retry, [(header::CONTENT_TYPE, "application/json")], self.envelope().to_string()).into_response()
    }
}
