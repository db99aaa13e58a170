"""The figures behind the dashboards, each a `snapshots.Report`."""
