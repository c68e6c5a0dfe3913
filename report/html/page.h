// SPDX-License-Identifier: GPL-2.0-or-later
/* The text of page/index.html with its style and script in place, which embed.cmake generates. */
#pragma once

extern const unsigned char page_before_data[], page_after_data[];
