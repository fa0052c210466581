"""The critter task: agents that forage on a hexagonal grid."""
