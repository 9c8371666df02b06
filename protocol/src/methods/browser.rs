//! The methods of the browser service. They have a table of their own: the server forwards them by name, unparsed.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::params::{optional_number, text};
use crate::{Direction, Done, SurfaceId};

pub const SERVICE: &str = "browser";

/// `pane` methods act on one browser pane, and `profile` methods on none.
macro_rules! table {
    (
        profile { $($(#[$doc:meta])* $type:ident $name:literal $effect:ident { $($fields:tt)* } -> $output:ty;)* }
        pane { $($(#[$pane_doc:meta])* $pane_type:ident $pane_name:literal $pane_effect:ident
            { $($pane_fields:tt)* } -> $pane_output:ty;)* }
    ) => {
        $(
            $(#[$doc])*
            #[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
            pub struct $type { $($fields)* }
            method!($type, $name, $effect -> $output);
        )*
        $(
            $(#[$pane_doc])*
            #[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
            pub struct $pane_type {
                /// `browser:N` or `surface:N`; by default the only browser pane.
                #[serde(alias = "surface")]
                pub surface_id: Option<String>,
                $($pane_fields)*
            }
            method!($pane_type, $pane_name, $pane_effect -> $pane_output);
            impl OnPane for $pane_type {
                fn pane(&self) -> Option<&str> {
                    self.surface_id.as_deref()
                }
            }
        )*

        pub const NAMES: &[&str] = &[$($name,)* $($pane_name,)*];

        pub(crate) fn describe_all(generator: &mut schemars::SchemaGenerator) -> Vec<Value> {
            use crate::schema::describe;
            vec![$(describe::<$type>(generator),)* $(describe::<$pane_type>(generator),)*]
        }
    };
}

pub trait OnPane: crate::Method {
    fn pane(&self) -> Option<&str>;
}

table! {
    profile {
        /// Opens a browser pane in a new workspace. `focus` is true by default.
        Open "browser.open" changes { pub url: Option<String>, pub focus: Option<bool> } -> Opened;
        /// Opens a browser pane beside the caller's. `focus` is true by default.
        OpenSplit "browser.open_split" changes {
            pub url: Option<String>,
            pub direction: Option<Direction>,
            pub focus: Option<bool>,
        } -> Opened;
        /// Lists the browser panes.
        List "browser.list" reads {} -> Vec<PageInfo>;
        /// Lists the last 1,000 pages that were loaded, newest first.
        History "browser.history" reads {} -> Vec<Visit>;
        /// Forgets the pages that were loaded.
        ClearHistory "browser.clear_history" changes {} -> Done;
        /// Lists the cookies, or those of a domain and its subdomains.
        CookieList "browser.cookie_list" reads { pub domain: Option<String> } -> Vec<Cookie>;
        /// Lists the cookies that apply to an address.
        CookieGet "browser.cookie_get" reads { pub url: String } -> Vec<Cookie>;
        /// Sets a cookie.
        CookieSet "browser.cookie_set" changes { #[serde(flatten)] pub cookie: Cookie } -> Done;
        /// Deletes a cookie. Gives `OK` or `NOT_FOUND`.
        CookieDelete "browser.cookie_delete" changes {
            pub domain: String,
            pub name: String,
            pub path: Option<String>,
        } -> String;
        /// Deletes all cookies, or those of a domain and its subdomains.
        CookieClear "browser.cookie_clear" changes { pub domain: Option<String> } -> Deleted;
        /// Sets the cookies in an export. Without `format`, the data tells it.
        CookieImport "browser.cookie_import" changes {
            #[serde(deserialize_with = "text")] pub data: String,
            pub format: Option<CookieFormat>,
        } -> Imported;
        /// Gives all cookies as text, by default JSON.
        CookieExport "browser.cookie_export" reads { pub format: Option<CookieFormat> } -> String;
        /// For the viewer: gives the caller's surface a page at `url`, unless it has one. `folder` confines it.
        Attach "browser.attach" changes { pub url: Option<String>, pub folder: Option<String> } -> PageInfo;
    }
    pane {
        /// Describes a browser pane.
        Identify "browser.identify" reads {} -> PageInfo;
        /// Gives the page's address.
        Url "browser.url" reads {} -> String;
        /// Goes to an address, and waits up to 4 s for the page to finish loading.
        Navigate "browser.navigate" changes { pub url: String } -> Done;
        /// Goes back.
        Back "browser.back" changes {} -> Done;
        /// Goes forward.
        Forward "browser.forward" changes {} -> Done;
        /// Loads the page again, also after a crash.
        Reload "browser.reload" changes {} -> Done;
        /// From now on, the pane opens no file outside this folder. The agent tools call it.
        Confine "browser.confine" changes { pub folder: String } -> Done;
        /// Closes a browser pane.
        Close "browser.close" changes {} -> Done;
        /// Shows or hides the console in the pane.
        Devtools "browser.devtools" changes {} -> Done;
        /// Shows the next place with this text.
        Find "browser.find" changes { #[serde(deserialize_with = "text")] pub query: String } -> Done;
        /// Ends a search.
        StopFind "browser.stop_find" changes {} -> Done;
        /// Runs JavaScript in the page, and gives its last value, awaited.
        Eval "browser.eval" changes { pub script: String } -> Value;
        /// Runs JavaScript in the page.
        AddScript "browser.addscript" changes { pub script: String } -> Done;
        /// Adds a style sheet to the page.
        AddStyle "browser.addstyle" changes { pub css: String } -> Done;
        /// Clicks an element with the mouse.
        Click "browser.click" changes { pub selector: String } -> Done;
        /// Clicks an element twice.
        DoubleClick "browser.dblclick" changes { pub selector: String } -> Done;
        /// Moves the mouse over an element.
        Hover "browser.hover" changes { pub selector: String } -> Done;
        /// Focuses an element.
        Focus "browser.focus" changes { pub selector: String } -> Done;
        /// Clicks a checkbox or a radio button, unless it is checked.
        Check "browser.check" changes { pub selector: String } -> Done;
        /// Clicks a checkbox, if it is checked.
        Uncheck "browser.uncheck" changes { pub selector: String } -> Done;
        /// Scrolls to an element.
        ScrollIntoView "browser.scroll_into_view" changes { pub selector: String } -> Done;
        /// Outlines an element for two seconds.
        Highlight "browser.highlight" changes { pub selector: String } -> Done;
        /// Types key by key at the end of an element, or where the focus is.
        Type "browser.type" changes {
            pub selector: Option<String>,
            #[serde(deserialize_with = "text")] pub text: String,
        } -> Done;
        /// Replaces the text of a field.
        Fill "browser.fill" changes {
            pub selector: String,
            #[serde(default, deserialize_with = "text")] pub text: String,
        } -> Done;
        /// Chooses an option by its value or its label.
        Select "browser.select" changes {
            pub selector: String,
            #[serde(deserialize_with = "text")] pub value: String,
        } -> Done;
        /// Presses a key, such as `Enter` or `Control+a`. With `only`, it just goes down or up.
        Press "browser.press" changes {
            #[serde(deserialize_with = "text")] pub key: String,
            pub only: Option<Stroke>,
        } -> Done;
        /// Scrolls the page or an element, by pixels.
        Scroll "browser.scroll" changes {
            pub selector: Option<String>,
            #[serde(default, deserialize_with = "optional_number")] pub dx: Option<f64>,
            #[serde(default, deserialize_with = "optional_number")] pub dy: Option<f64>,
        } -> Done;
        /// Sets the answer to the page's next `confirm` or `prompt`, which is otherwise dismissed.
        Dialog "browser.dialog" changes { pub accept: bool, pub text: Option<String> } -> Done;
        /// Gives the accessibility tree as indented text. Its references, such as `@e3`, serve as selectors.
        Snapshot "browser.snapshot" reads { pub selector: Option<String> } -> String;
        /// Saves a PNG of the page. `output` is as in `surface.screenshot`.
        Screenshot "browser.screenshot" changes {
            pub output: Option<String>,
            #[serde(default)] pub full_page: bool,
        } -> PagePicture;
        /// Reads something of the page or of an element.
        Get "browser.get" reads {
            pub what: Reading,
            pub selector: Option<String>,
            pub attr: Option<String>,
            pub property: Option<String>,
        } -> String;
        /// Gives `true` or `false`, as text.
        Is "browser.is" reads { pub check: ElementState, pub selector: String } -> String;
        /// Waits until all the given conditions hold, by default for 10 s. Gives `true` or `timeout`, as text.
        Wait "browser.wait" changes {
            pub selector: Option<String>,
            pub text: Option<String>,
            pub url_contains: Option<String>,
            pub load_state: Option<LoadState>,
            /// A JavaScript expression or function.
            pub function: Option<String>,
            #[serde(default, deserialize_with = "optional_number")] pub timeout_ms: Option<u64>,
        } -> String;
        /// Lists the console's messages since the page was loaded.
        ConsoleList "browser.console_list" reads {} -> Vec<ConsoleEntry>;
        /// Empties the console.
        ConsoleClear "browser.console_clear" changes {} -> Done;
        /// Lists the console's errors: exceptions, failed requests and `console.error`.
        ErrorsList "browser.errors_list" reads {} -> Vec<ConsoleEntry>;
        /// Takes the errors off the console.
        ErrorsClear "browser.errors_clear" changes {} -> Done;
        /// Gives the page's cookies as a `Cookie` header has them.
        CookieCapture "browser.cookie_capture" reads {} -> String;
        /// For the viewer: answers when the page is closed, and closes the page if the caller goes first.
        Hold "browser.hold" changes {} -> Done;
        /// For the viewer: asks for pictures of this size, or without one for text.
        Show "browser.show" changes { pub viewport: Option<Viewport> } -> Done;
        /// For the viewer: gives the page once its version is past `after`.
        Watch "browser.watch" changes { pub after: u64 } -> PageView;
        /// For the viewer: a mouse event, with the members of the DevTools protocol's `Input.dispatchMouseEvent`.
        Mouse "browser.mouse" changes { pub event: Value } -> Done;
    }
}

macro_rules! choices {
    ($($name:ident { $($(#[$attribute:meta])* $variant:ident),* })*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
        #[serde(rename_all = "lowercase")]
        pub enum $name { $($(#[$attribute])* $variant),* }
    )*};
}

choices! {
    Reading { Title, Url, Text, Html, Value, Attr, Count, Box, Styles }
    ElementState { Visible, Enabled, Checked }
    LoadState { #[serde(alias = "domcontentloaded")] Interactive, #[serde(alias = "load")] Complete }
    CookieFormat { Json, Netscape }
    Stroke { Down, Up }
}

macro_rules! records {
    ($($(#[$doc:meta])* $name:ident { $($fields:tt)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
        pub struct $name { $($fields)* }
    )*};
}

records! {
    Opened {
        /// `browser:N`, where the pane is `surface:N`.
        pub id: String,
        /// Why the page did not load. The pane is open all the same.
        pub error: Option<String>,
    }
    PageInfo {
        pub id: String,
        pub surface_id: Option<SurfaceId>,
        pub url: String,
        pub title: String,
        /// Always 1.
        pub zoom: u8,
        /// Always `tau`: all panes share one profile.
        pub partition: String,
        pub loading: bool,
        /// How many errors the console has.
        pub errors: usize,
        pub crashed: bool,
    }
    Visit {
        pub url: String,
        pub title: String,
        /// Milliseconds since 1970.
        pub time: u64,
    }
    ConsoleEntry {
        /// `error`, `warn`, `info`, `log`, `debug` or `dialog`.
        pub level: String,
        pub text: String,
        /// An address, with a line if there is one.
        pub source: String,
        /// Milliseconds since 1970.
        pub time: u64,
    }
    Cookie {
        pub name: String,
        #[serde(deserialize_with = "text")] pub value: String,
        /// With a leading dot, it covers subdomains.
        pub domain: String,
        #[serde(skip_serializing_if = "Option::is_none")] pub path: Option<String>,
        /// Seconds since 1970. A session cookie has none.
        #[serde(default, alias = "expirationDate", deserialize_with = "optional_number")]
        #[serde(skip_serializing_if = "Option::is_none")]
        pub expires: Option<f64>,
        #[serde(default)] pub secure: bool,
        #[serde(default, rename = "httpOnly")] pub http_only: bool,
        /// `Strict`, `Lax` or `None`.
        #[serde(rename = "sameSite", skip_serializing_if = "Option::is_none")] pub same_site: Option<String>,
    }
    Deleted { pub deleted: usize }
    Imported { pub imported: usize }
    PagePicture { pub path: String, pub width: u32, pub height: u32 }
    /// A size in CSS pixels.
    Viewport { pub width: u32, pub height: u32 }
    PageView {
        pub version: u64,
        pub page: PageInfo,
        /// Base64, if there is a new picture.
        pub png: Option<String>,
        /// The readable text, if it was asked for and can be read now.
        pub lines: Option<Vec<Vec<PageSpan>>>,
        /// The last messages, while the pane shows the console.
        pub console: Option<Vec<ConsoleEntry>>,
        /// The text being searched for, and how many searches there have been.
        pub query: String,
        pub searches: u64,
        /// What became of the page's last dialog.
        pub dialog: String,
        /// The folder that it is confined to, for the viewer to give to a new service.
        pub folder: Option<String>,
    }
    /// A piece of a page's readable text.
    PageSpan {
        pub text: String,
        #[serde(default)] pub bold: bool,
        /// The selector of a link or a control.
        pub target: Option<String>,
        /// Whether the target takes keys.
        #[serde(default)] pub field: bool,
    }
}
