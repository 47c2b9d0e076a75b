"""The three stores: DuckDB (`tables`), LanceDB (`vectors`) and Kùzu (`graph`)."""
