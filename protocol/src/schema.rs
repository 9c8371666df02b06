//! The JSON Schema of every method, derived from the table.

use schemars::SchemaGenerator;
use serde_json::{Value, json};

use crate::{Event, Method};

/// `{methods: [{name, read_only, params, result}], event, $defs}`, with the methods in the table's order.
pub fn document() -> Value {
    let mut generator = SchemaGenerator::default();
    macro_rules! describe_all {
        ($($method:ty),*) => { [$(describe::<$method>(&mut generator)),*] };
    }
    let mut methods = Vec::from(crate::for_each_method!(describe_all));
    methods.extend(crate::methods::browser::describe_all(&mut generator));
    let event = generator.subschema_for::<Event>();
    json!({ "methods": methods, "event": event, "$defs": generator.take_definitions(true) })
}

pub(crate) fn describe<M: Method>(generator: &mut SchemaGenerator) -> Value {
    json!({
        "name": M::NAME,
        "read_only": M::READ_ONLY,
        "params": M::json_schema(generator),
        "result": generator.subschema_for::<M::Output>(),
    })
}
