"""How the processes of a job are arranged, and what each is for."""
