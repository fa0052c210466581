"""`smarts.Task`, which runs any registered task, with its scenario, metrics and spec."""
