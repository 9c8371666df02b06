//! `ht mcp`: every tool of the table, on standard input and output.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use rmcp::model::{
    self, CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, CustomRequest, CustomResult,
    ErrorCode, Implementation, ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
    ToolAnnotations,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::Value;
use tau_agent::{Cancel, Content, Context, Feature, Host, Output, Registry, Result, Session, Tool, lock};
use tau_protocol::methods::system::Identify;
use tau_protocol::{Client, SurfaceId};

use crate::caller::Caller;
use crate::mcp_input::{UNREADABLE, mended_stdin};
use crate::process::Process;

/// Claude Code cuts a server's instructions here. Advice that does not fit goes in its tool's description.
const MAX_INSTRUCTION_BYTES: usize = 2048;

/// Serves until the agent closes standard input. Outside tau there are no tools.
pub fn serve(socket: PathBuf, features: &'static [Feature]) -> Result<()> {
    let tables = Arc::new(Tables { socket, features, parent: Process::nearest(), by_pane: Mutex::default() });
    let server = Server::new(Arc::clone(&tables));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let served: Result<()> = runtime.block_on(async {
        match server.serve((mended_stdin(), tokio::io::stdout())).await {
            Ok(running) => Ok(running.waiting().await.map(drop)?),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(error.into()),
        }
    });
    // Tools that still wait end with the process, which withdraws their questions.
    runtime.shutdown_background();
    lock(&tables.by_pane).values().for_each(|table| table.agent.flush());
    served
}

/// A tool table for each pane that calls, since a session of Codex's daemon can move to another.
struct Tables {
    socket: PathBuf,
    features: &'static [Feature],
    parent: Option<Process>,
    by_pane: Mutex<BTreeMap<SurfaceId, Arc<Registry>>>,
}

impl Tables {
    fn of(&self, caller: &Caller) -> Option<Arc<Registry>> {
        let mut tables = lock(&self.by_pane);
        Some(Arc::clone(tables.entry(caller.surface?).or_insert_with(|| Arc::new(self.build(caller)))))
    }

    fn build(&self, caller: &Caller) -> Registry {
        let host = self.parent.as_ref().map_or(Host::Other, |parent| parent.host);
        let agent = caller.agent(host, &self.socket);
        agent.problems.iter().for_each(|problem| eprintln!("{problem}"));
        Registry::new(Arc::new(agent), self.features)
    }

    fn is_shared(&self) -> bool {
        self.parent.as_ref().is_some_and(Process::is_shared)
    }

    /// Under the daemon only a call names its session, so for listing any pane stands in.
    fn to_list(&self) -> Option<Arc<Registry>> {
        if !self.is_shared() {
            return self.of(&Caller::locate(&self.socket, self.parent.as_ref(), "")?);
        }
        let any = Client::connect(&self.socket).ok()?.calling_as(None).call(&Identify {}).ok()?.surface_id;
        Some(Arc::new(self.build(&Caller { surface: any, process: None, is_shared: true })))
    }

    fn call(&self, name: &str, params: Value, session: Option<String>, cancel: Cancel) -> Output {
        let caller = Caller::locate(&self.socket, self.parent.as_ref(), session.as_deref().unwrap_or_default());
        let Some(table) = caller.and_then(|caller| self.of(&caller)) else {
            return Output::error(
                "tau cannot tell which pane this session runs in. It must run inside tau, with the hooks of \
                 `ht setup codex` trusted, or as `codex --no-daemon`.",
            );
        };
        let Some(tool) = table.tools.iter().find(|tool| tool.name == name) else {
            return Output::error(format!("{name} is switched off"));
        };
        let id = session.or_else(|| table.agent.env.get("CLAUDE_CODE_SESSION_ID").cloned());
        table.agent.set_session(Session { id, ..table.agent.session() });
        tool.call(&Context::new(table.agent.clone(), cancel), params)
    }
}

struct Server {
    tables: Arc<Tables>,
    tools: Vec<model::Tool>,
    instructions: Option<String>,
}

impl Server {
    fn new(tables: Arc<Tables>) -> Self {
        let Some(table) = tables.to_list() else { return Self { tables, tools: Vec::new(), instructions: None } };
        let context = Context::new(table.agent.clone(), Cancel::default());
        let mut length = table.primer(&context, |_| false).map(|frame| frame.len());
        let (mut tools, mut in_primer) = (Vec::new(), Vec::new());
        for tool in &table.tools {
            length = length.map(|length| length + tool.primer.len() + 2);
            let overflows = length.is_some_and(|length| length > MAX_INSTRUCTION_BYTES);
            in_primer.extend((!overflows).then_some(tool.name));
            tools.push(describe(tool, if overflows { &tool.primer } else { "" }));
        }
        let mut instructions = table.primer(&context, |tool| in_primer.contains(&tool.name));
        if tables.is_shared() {
            // The first paragraph names the pane that stands in.
            instructions = instructions.and_then(|primer| Some(primer.split_once("\n\n")?.1.to_owned()));
        }
        Self { tables, tools, instructions }
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let mut info = ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("ht", tau_protocol::VERSION));
        info.instructions.clone_from(&self.instructions);
        info
    }

    async fn list_tools(
        &self,
        page: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        if page.and_then(|page| page.cursor).is_some_and(|cursor| !cursor.is_empty()) {
            return Err(ErrorData::invalid_params("there is no such cursor: the list has one page", None));
        }
        Ok(ListToolsResult::with_all_items(self.tools.clone()))
    }

    async fn on_custom_request(
        &self,
        request: CustomRequest,
        _: RequestContext<RoleServer>,
    ) -> Result<CustomResult, ErrorData> {
        let params = request.params.filter(|_| request.method == UNREADABLE).unwrap_or_default();
        Err(match params["cause"].as_str() {
            Some(cause) => ErrorData::parse_error(format!("the request cannot be read: {cause}"), None),
            None => ErrorData::new(ErrorCode::METHOD_NOT_FOUND, request.method, None),
        })
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if !self.tools.iter().any(|tool| tool.name == request.name) {
            return Err(ErrorData::invalid_params(format!("there is no tool {:?}", request.name), None));
        }
        let session = context.meta.0.0.get("sessionId").and_then(Value::as_str).map(String::from);
        let (name, params) = (request.name, Value::Object(request.arguments.unwrap_or_default()));
        let (tables, cancel) = (Arc::clone(&self.tables), Cancel::default());
        let heeded = cancel.clone();
        let running = tokio::task::spawn_blocking(move || tables.call(&name, params, session, heeded));
        let output = match context.ct.run_until_cancelled(running).await {
            Some(output) => output.map_err(|error| ErrorData::internal_error(error.to_string(), None))?,
            None => {
                cancel.cancel();
                Output::error("the call was cancelled")
            }
        };
        let content = output.content.into_iter().map(|part| match part {
            Content::Text { text } => ContentBlock::text(text),
            Content::Image { data, mime_type } => ContentBlock::image(data, mime_type),
        });
        let result = if output.is_error { CallToolResult::error } else { CallToolResult::success };
        Ok(result(content.collect()).into())
    }
}

fn describe(tool: &Tool, advice: &str) -> model::Tool {
    let schema = tool.schema().as_object().cloned().unwrap_or_default();
    model::Tool::new(tool.name, format!("{} {advice}", tool.description).trim_end().to_owned(), schema)
        .with_annotations(ToolAnnotations::new().read_only(tool.read_only))
}
