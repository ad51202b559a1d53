// Who may use the daemon.
#pragma once

#include "http/request.h"
#include "http/site.h"

// Refuses a page from another site. On loopback it also refuses a foreign `Host`, which stops DNS
// rebinding.
bool guard_origin(const Site *site, const Request *request, bool on_loopback, Problem *problem);
bool guard_token(const Site *site, const Request *request, Problem *problem);
