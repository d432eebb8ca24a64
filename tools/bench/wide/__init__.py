"""The wide benchmark: whatever a user calls, against the fastest peer that does the same job."""
