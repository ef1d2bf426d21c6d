"""What one Scrapy job shares among its components."""
