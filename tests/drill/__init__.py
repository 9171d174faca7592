"""The fault drill: `make drill`. docs/deploying.md says what it does."""
