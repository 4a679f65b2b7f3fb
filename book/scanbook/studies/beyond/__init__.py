"""The leaderboard's methods on benchmarks in English."""
