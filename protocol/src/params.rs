//! Reading a request's params into a method's struct.

use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

use crate::RpcError;

/// A null member counts as absent, and an error names the member at fault.
pub fn parse<P: DeserializeOwned>(json: &str) -> Result<P, RpcError> {
    // serde would also fill a struct from an array, in an order that we do not promise.
    if json.starts_with('{')
        && let Ok(params) = serde_json::from_str(json)
    {
        return Ok(params);
    }
    let members = Members::without_nulls(&crate::surrogates::mend(json))?;
    serde_json::from_str(&members.json).map_err(|error| members.blame(&error))
}

/// Params written one member a line, so that an error's line number names the member at fault.
struct Members {
    json: String,
    names: Vec<String>,
}

impl Members {
    fn without_nulls(json: &str) -> Result<Self, RpcError> {
        let mut object = match serde_json::from_str(json) {
            Ok(Value::Object(object)) => object,
            Ok(Value::Array(array)) if array.is_empty() => Map::new(),
            Ok(_) => return Err(RpcError::invalid_params("params must be an object")),
            Err(error) => return Err(RpcError::invalid_params(format!("params: {error}"))),
        };
        object.retain(|_, value| !value.is_null());
        let lines: String =
            object.iter().map(|(name, value)| format!("{}:{value},\n", Value::from(name.as_str()))).collect();
        // The nameless member is ignored. It keeps a fault in the last real one off the closing line, where serde
        // reports what is missing.
        Ok(Self { json: format!("{{{lines}\"\":null}}"), names: object.into_iter().map(|(name, _)| name).collect() })
    }

    fn blame(&self, error: &serde_json::Error) -> RpcError {
        let text = error.to_string();
        let cause = text.rsplit_once(" at line ").map_or(text.as_str(), |(cause, _)| cause);
        match self.names.get(error.line().wrapping_sub(1)) {
            Some(name) => RpcError::invalid_params(format!("{name}: {cause}")),
            None => RpcError::invalid_params(cause),
        }
    }
}

/// Text, which a script may have written as a number or a boolean.
pub(crate) fn text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    match Value::deserialize(deserializer)? {
        Value::String(text) => Ok(text),
        Value::Null => Err(D::Error::custom("expected text")),
        other => Ok(other.to_string()),
    }
}

/// A number, which a script may have written as text.
pub(crate) fn number<'de, D: Deserializer<'de>, N: DeserializeOwned>(deserializer: D) -> Result<N, D::Error> {
    let text = text(deserializer)?;
    serde_json::from_str(&text).map_err(|_| D::Error::custom(format_args!("{text:?} is not a number that fits here")))
}

pub(crate) fn optional_number<'de, D: Deserializer<'de>, N: DeserializeOwned>(
    deserializer: D,
) -> Result<Option<N>, D::Error> {
    Option::<Value>::deserialize(deserializer)?.map(|value| number(value).map_err(D::Error::custom)).transpose()
}
