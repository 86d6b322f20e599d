mod hands;
mod timeline;
