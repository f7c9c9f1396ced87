"""A programme of several years: saving it, planning it in a job, reading it, and accepting its years."""
