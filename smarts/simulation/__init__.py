"""What all simulation types share: the registry, scenarios, stepping, metrics and rewinding."""
