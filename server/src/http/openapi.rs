//! Completes the description that the routes give of themselves with what they share: tokens, parameters and errors.

use lineage_api::ErrorReply;
use lineage_api::parameter::{ACCESS_TOKEN, Form, Parameter};
use utoipa::ToSchema;
use utoipa::openapi::path::{Operation, OperationBuilder, ParameterBuilder, ParameterIn};
use utoipa::openapi::security::{
    ApiKey, ApiKeyValue, HttpAuthScheme, HttpBuilder, SecurityRequirement, SecurityScheme,
};
use utoipa::openapi::{
    ArrayBuilder, Content, HttpMethod, InfoBuilder, ObjectBuilder, OpenApi, Ref, RefOr, Required, ResponseBuilder,
    Schema, Server, Type,
};

use super::parameters;

pub const PATH: &str = "/api/openapi.json";

/// The starts of the paths that anyone may read.
const PUBLIC: &[&str] = &[
    PATH,
    "/api/brand/",
    "/api/session",
    "/api/walk/",
    "/healthz",
    "/readyz",
    "/tlog/",
    "/v1/head",
    "/v1/health",
    "/v1/log",
    "/v1/receipts/",
    "/v1/registry/",
    "/v1/worlds/",
];

/// What a `decisions` route can send in place of JSON.
const DOCUMENT_TYPES: [&str; 4] = ["text/html", "text/csv", "application/pdf", "application/octet-stream"];

const ERRORS: [(&str, &str); 10] = [
    ("400", "The request is malformed"),
    ("401", "The token is missing, unknown, expired or revoked"),
    ("403", "The token may not do this"),
    ("404", "It does not exist, or the reader may not see it"),
    ("408", "The body took too long to arrive"),
    ("413", "The body is past a limit"),
    ("422", "An idempotency key was used for other content, or the work is past a limit"),
    ("429", "Past a rate limit; see Retry-After"),
    ("500", "The store failed"),
    ("503", "The store cannot be read, or a write may or may not have been stored"),
];

/// A description of an API in OpenAPI 3.1, whose own schema is at spec.openapis.org.
#[derive(ToSchema)]
#[schema(value_type = Object)]
struct OpenApiDocument(#[allow(dead_code, reason = "only its schema is used")] ());

fn text() -> ObjectBuilder {
    ObjectBuilder::new().schema_type(Type::String)
}

fn in_query(parameter: Parameter) -> ParameterBuilder {
    let schema: RefOr<Schema> = match parameter.form {
        Form::Text => text().into(),
        Form::Texts => ArrayBuilder::new().items(text()).into(),
        Form::Count => ObjectBuilder::new().schema_type(Type::Integer).minimum(Some(0)).into(),
        Form::Flag => ObjectBuilder::new().schema_type(Type::Boolean).into(),
        Form::OneOf(words) => text().enum_values(Some(words.iter().copied())).into(),
    };
    let named = ParameterBuilder::new().name(parameter.name).parameter_in(ParameterIn::Query);
    named.required(Required::False).description(Some(parameter.description)).schema(Some(schema))
}

fn in_path(name: &str) -> ParameterBuilder {
    ParameterBuilder::new().name(name).parameter_in(ParameterIn::Path).required(Required::True).schema(Some(text()))
}

/// Those that the route did not describe itself.
fn add_parameters(path: &str, operation: &mut Operation) {
    let segments = path.split('/').filter_map(|segment| segment.strip_prefix('{')?.strip_suffix('}'));
    let described = operation.parameters.get_or_insert_default();
    for parameter in segments.map(in_path).chain(parameters::of(path).map(in_query)).map(ParameterBuilder::build) {
        if !described.iter().any(|known| matches!(known, RefOr::T(known) if known.name == parameter.name)) {
            described.push(RefOr::T(parameter));
        }
    }
}

fn json_response<T: ToSchema>(description: &str) -> ResponseBuilder {
    let content = Content::new(Some(Ref::from_schema_name(T::name())));
    ResponseBuilder::new().description(description).content("application/json", content)
}

fn add_responses(path: &str, method: &str, operation: &mut Operation) {
    let responses = &mut operation.responses.responses;
    for (status, response) in responses.iter_mut() {
        let RefOr::T(response) = response else { continue };
        if response.description.is_empty() {
            response.description = "The answer".into();
        }
        if status == "200" && path.ends_with("/decisions") {
            response.content.extend(DOCUMENT_TYPES.map(|kind| (kind.into(), RefOr::T(Content::default()))));
        }
    }
    let concerns_body = |status| ["408", "413"].contains(&status);
    for (status, description) in ERRORS {
        if method == "post" || !concerns_body(status) {
            responses.insert(status.into(), json_response::<ErrorReply>(description).into());
        }
    }
}

fn requires(scheme: &str) -> SecurityRequirement {
    SecurityRequirement::new(scheme, Vec::<String>::new())
}

fn complete_operation(path: &str, method: &str, operation: &mut Operation) {
    add_parameters(path, operation);
    add_responses(path, method, operation);
    // From the path, since functions in different modules may share a name.
    let words = path.split(|c: char| !c.is_alphanumeric()).filter(|word| !["", "api", "domain"].contains(word));
    operation.operation_id = Some([method].into_iter().chain(words).collect::<Vec<_>>().join("_"));
    if PUBLIC.iter().any(|start| path.starts_with(start)) {
        operation.security = Some(vec![SecurityRequirement::default(), requires("token")]);
    }
}

fn add_schema<T: ToSchema>(all: &mut OpenApi) {
    let mut schemas = vec![(T::name().into_owned(), T::schema())];
    T::schemas(&mut schemas);
    all.components.get_or_insert_default().schemas.extend(schemas);
}

fn add_security(all: &mut OpenApi) {
    let token = HttpBuilder::new().scheme(HttpAuthScheme::Bearer);
    let token = token.description(Some("64 hex digits, from `lineage token new` or a link"));
    let link = ApiKeyValue::with_description(ACCESS_TOKEN.name, ACCESS_TOKEN.description);
    let components = all.components.get_or_insert_default();
    components.add_security_scheme("token", SecurityScheme::Http(token.build()));
    components.add_security_scheme("link", SecurityScheme::ApiKey(ApiKey::Query(link)));
    all.security = Some(vec![requires("token"), requires("link")]);
}

/// `base` is the path under which the routes are served.
pub fn complete(routes: &OpenApi, base: &str) -> OpenApi {
    let mut all = routes.clone();
    all.servers = (!base.is_empty()).then(|| vec![Server::new(base)]);
    let info = InfoBuilder::new().title("Lineage").version(env!("CARGO_PKG_VERSION"));
    all.info = info.description(Some(env!("CARGO_PKG_DESCRIPTION"))).build();
    let own = OperationBuilder::new().summary(Some("This description."));
    all.paths.add_path_operation(
        PATH,
        vec![HttpMethod::Get],
        own.response("200", json_response::<OpenApiDocument>("")),
    );
    for (route, mut item) in std::mem::take(&mut all.paths.paths) {
        // OpenAPI has no parameter that spans segments.
        let path = route.replace("{*", "{");
        for (method, operation) in [("get", &mut item.get), ("post", &mut item.post)] {
            operation.iter_mut().for_each(|operation| complete_operation(&path, method, operation));
        }
        all.paths.paths.insert(path, item);
    }
    add_schema::<ErrorReply>(&mut all);
    add_schema::<OpenApiDocument>(&mut all);
    add_security(&mut all);
    all
}
