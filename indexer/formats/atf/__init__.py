"""ATF in eBL's, Oracc's and CDLI's dialects: a file goes in, tablets with their lines of signs come out."""
