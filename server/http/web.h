// The page at `/`: the files of clients/web and examples/, which embed.cmake turns into this table.
#pragma once

#include "http/routes.h"

// The page loads nothing from elsewhere, runs nothing inline, and cannot parse text as markup.
#define WEB_HEADERS                                                                                \
    "Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; "           \
    "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "                    \
    "frame-ancestors 'none'; require-trusted-types-for 'script'\r\n"                               \
    "Cache-Control: no-cache\r\n"

// Ended by an empty row.
extern const Page web_pages[];
