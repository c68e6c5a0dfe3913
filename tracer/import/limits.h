// SPDX-License-Identifier: GPL-2.0-or-later
/* Limits on untrusted input. docs/import.md lists these. */
#pragma once

enum {
	IMPORT_MAX_LINE = 1 << 20,
	IMPORT_MAX_PREAMBLE = 64 << 20, /* bytes in a row without a line of trace */
	IMPORT_MAX_PACKET = 16 << 20,	/* of Perfetto; a longer one is passed over */
	IMPORT_MAX_UNPACKED = 64 << 20, /* what one may take in memory */
	IMPORT_MAX_THREADS = 1 << 20,
	IMPORT_MAX_TID = 1 << 22, /* the kernel's own */
	IMPORT_MAX_SOURCES = 4,	  /* of Perfetto, for one CPU */
	IMPORT_MAX_LAYERS = 4,	  /* of compression and encoding */
};
