"""Getting files from providers: deadlines, retries, queues and resumption."""
