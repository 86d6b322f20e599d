//! `muslin adapters`: lists the GPUs.

use clap::Args;
use serde_json::json;

use super::console;
use super::table::Table;
use crate::compute::device::{Adapters, describe_kind};
use crate::error::Result;

#[derive(Args)]
pub struct ListAdapters {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl ListAdapters {
    pub fn execute(self) -> Result<()> {
        let mut table = Table::new(&[">#", "adapter", "kind", "API", "driver"]);
        let mut rows = Vec::new();
        for (number, adapter) in Adapters::new(None).list()?.iter().enumerate() {
            let info = adapter.get_info();
            let kind = describe_kind(info.device_type);
            let api = info.backend.to_str();
            let driver = format!("{} {}", info.driver, info.driver_info).trim().to_owned();
            rows.push(json!({ "number": number, "name": info.name, "kind": kind, "api": api, "driver": driver }));
            table.add([number.to_string(), info.name, kind.into(), api.into(), driver]);
        }
        if self.json { console::print_json(&json!({ "adapters": rows })) } else { console::print(table) }
    }
}
