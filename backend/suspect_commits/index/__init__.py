"""The SQLite index: finds changed logs, stores their facts, and answers queries."""
