"""Who is behind the posts: accounts, contacts and campaigns."""
