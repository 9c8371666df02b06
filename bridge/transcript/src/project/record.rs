//! The members of pi's records that the projection reads. Flat structs decode in one pass; tagged enums would not.

use std::fmt;

use serde::de::value::SeqAccessDeserializer;
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::entry::{DeclaredTool, Image, Usage};
use crate::text::Text;

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Fields {
    pub message: Option<Box<Message>>,
    pub provider: Text,
    pub model_id: Text,
    pub summary: Text,
    pub tokens_before: Value,
    pub from_id: Text,
    pub target_id: Text,
    pub replacement: Value,
    pub label: Text,
    pub content: Content,
    pub display: Option<bool>,
    pub details: Value,
    pub data: Value,
    pub usage: Option<Spent>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Message {
    pub role: Text,
    pub timestamp: Value,
    pub content: Content,
    pub model: Text,
    pub usage: Option<Spent>,
    pub stop_reason: Text,
    pub error_message: Text,
    pub tool_call_id: Text,
    pub tool_name: Text,
    pub details: Value,
    pub is_error: Option<bool>,
    pub duration_ms: Option<f64>,
    pub nested_calls: Value,
    pub sections: Sections,
    pub tools_added: Option<Vec<DeclaredTool>>,
    pub tools_removed: Option<Vec<DeclaredTool>>,
    pub command: Text,
    pub output: Text,
    pub exit_code: Option<i64>,
    pub cancelled: Option<bool>,
    pub custom_type: Text,
    pub display: Option<bool>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Spent {
    total_tokens: Option<f64>,
    cost: Option<Cost>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
struct Cost {
    total: Option<f64>,
}

impl From<Spent> for Usage {
    fn from(spent: Spent) -> Self {
        let cost = spent.cost.and_then(|cost| cost.total).unwrap_or_default();
        Self { tokens: spent.total_tokens.unwrap_or_default() as u64, cost }
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Block {
    pub r#type: BlockType,
    #[serde(alias = "thinking")]
    pub text: Text,
    pub data: Text,
    pub mime_type: Text,
    pub id: Text,
    pub name: Text,
    pub arguments: Value,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum BlockType {
    #[default]
    Text,
    Thinking,
    Image,
    ToolCall,
    #[serde(other)]
    Other,
}

impl Block {
    pub fn image(&self) -> Option<Image> {
        (self.r#type == BlockType::Image).then(|| Image { mime_type: self.mime_type.clone(), data: self.data.clone() })
    }
}

/// A string, or a list of blocks.
#[derive(Clone, Debug, Default)]
pub struct Content(pub Vec<Block>);

impl Content {
    pub fn text(&self) -> Text {
        Text::join(self.0.iter().filter(|block| block.r#type == BlockType::Text).map(|block| block.text.clone()))
    }

    pub fn images(&self) -> Vec<Image> {
        self.0.iter().filter_map(Block::image).collect()
    }
}

impl<'de> Deserialize<'de> for Content {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

impl<'de> Visitor<'de> for Content {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("text or blocks")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self, E> {
        Ok(Self(vec![Block { text: text.into(), ..Block::default() }]))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, blocks: A) -> Result<Self, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(blocks)).map(Self)
    }

    fn visit_unit<E: de::Error>(self) -> Result<Self, E> {
        Ok(self)
    }
}

/// In the order of the prompt, which a map would lose. `None` removes a section.
#[derive(Clone, Debug, Default)]
pub struct Sections(pub Vec<(Text, Option<Text>)>);

impl<'de> Deserialize<'de> for Sections {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

impl<'de> Visitor<'de> for Sections {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("prompt sections")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut sections: A) -> Result<Self, A::Error> {
        while let Some(section) = sections.next_entry()? {
            self.0.push(section);
        }
        Ok(self)
    }

    fn visit_unit<E: de::Error>(self) -> Result<Self, E> {
        Ok(self)
    }
}
