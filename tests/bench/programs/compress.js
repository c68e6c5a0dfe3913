// SPDX-License-Identifier: GPL-2.0-or-later
// An event loop that hands a block to libuv's pool every 5 ms.
"use strict";
const crypto = require("crypto");
const zlib = require("zlib");

const block = Buffer.from(crypto.randomBytes(32768).toString("hex"));
setInterval(() => zlib.gzip(block, () => {}), 5);
