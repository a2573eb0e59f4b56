//! Offline stand-ins for Google, Drive for desktop and Charlie.
