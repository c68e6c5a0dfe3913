// SPDX-License-Identifier: GPL-2.0-or-later
// Drives headless Firefox by WebDriver BiDi, with the same methods as chromium.js has.
"use strict";
const { spawn } = require("child_process");
const { once } = require("events");
const fs = require("fs");
const path = require("path");
const { pathToFileURL } = require("url");
const WebSocket = require("ws");

const KEYS = {
	Enter: "\uE006", Control: "\uE009", Escape: "\uE00C", PageUp: "\uE00E", PageDown: "\uE00F",
	End: "\uE010", Home: "\uE011", ArrowLeft: "\uE012", ArrowUp: "\uE013", ArrowRight: "\uE014",
	ArrowDown: "\uE015",
};

function pointerAt({ x, y }) {
	return { type: "pointerMove", x: Math.round(x), y: Math.round(y) };
}

class Firefox {
	/** @param {string} profile a new directory */
	constructor(profile) {
		const home = fs.mkdtempSync(path.resolve(profile));

		// Offline, it asks no server for anything.
		fs.writeFileSync(path.join(home, "user.js"), "user_pref('network.dns.disabled', true);\n");
		this.child = spawn("firefox-esr",
			["--headless", "--no-remote", "--profile", home, "--remote-debugging-port", "0"],
			{ stdio: ["ignore", "ignore", "pipe"], env: { ...process.env, HOME: home } });
		this.calls = new Map();
		this.lastId = 0;
		this.errors = [];
		this.child.on("exit", () =>
			this.calls.forEach(({ reject }) => reject(new Error("Firefox has ended"))));
	}

	receive({ id, type, result, message, method, params }) {
		const call = this.calls.get(id);

		this.calls.delete(id);
		if (call && type === "error")
			call.reject(new Error(message));
		else if (call)
			call.resolve(result);
		else if (method === "log.entryAdded" && params.level === "error")
			this.errors.push(params.text);
	}

	send(method, params = {}) {
		const id = ++this.lastId;

		this.socket.send(JSON.stringify({ id, method, params }));
		return new Promise((resolve, reject) => this.calls.set(id, { resolve, reject }));
	}

	async start() {
		const address = await new Promise((resolve, reject) => {
			this.child.on("exit", () => reject(new Error("Firefox did not start")));
			this.child.stderr.on("data", text => `${text}`.replace(/ws:\S+/, resolve));
		});

		this.socket = new WebSocket(`${address}/session`);
		this.socket.on("message", text => this.receive(JSON.parse(text)));
		await once(this.socket, "open");
		await this.send("session.new", { capabilities: {} });
		({ context: this.context } = await this.send("browsingContext.create", { type: "tab" }));
		await this.send("session.subscribe", { events: ["log"], contexts: [this.context] });
		await this.resize(1280, 900);
	}

	async stop() {
		const ended = once(this.child, "exit");

		this.socket?.terminate();
		this.child.kill();
		await ended;
	}

	resize(width, height) {
		return this.send("browsingContext.setViewport",
			{ context: this.context, viewport: { width, height } });
	}

	async open(file) {
		for (const url of ["about:blank", pathToFileURL(path.resolve(file)).href]) {
			await this.send("browsingContext.navigate",
				{ context: this.context, url, wait: "complete" });
		}
		await this.settle();
	}

	async reload() {
		await this.send("browsingContext.reload", { context: this.context, wait: "complete" });
		await this.settle();
	}

	async run(action, ...values) {
		const call = `(${action})(...${JSON.stringify(values)})`;
		const { result, exceptionDetails } = await this.send("script.evaluate", {
			expression: `(async () => JSON.stringify([await ${call}]))()`,
			target: { context: this.context }, awaitPromise: true,
		});

		if (exceptionDetails)
			throw new Error(exceptionDetails.text);
		return JSON.parse(result.value)[0] ?? undefined;
	}

	async perform(type, ...actions) {
		await this.send("input.performActions",
			{ context: this.context, actions: [{ type, id: type, actions }] });
		await this.settle();
	}

	press(...keys) {
		return this.perform("key", ...keys.flatMap(key =>
			["keyDown", "keyUp"].map(type => ({ type, value: KEYS[key] ?? key }))));
	}

	hover(point) {
		return this.perform("pointer", pointerAt(point));
	}

	drag(from, ...path) {
		return this.perform("pointer", pointerAt(from), { type: "pointerDown", button: 0 },
			...path.flatMap(point => [pointerAt(point), { type: "pause", duration: 20 }]),
			{ type: "pointerUp", button: 0 });
	}

	async controlWheel(point, deltaY) {
		await this.perform("key", { type: "keyDown", value: KEYS.Control });
		await this.perform("wheel", { ...pointerAt(point), type: "scroll", deltaX: 0, deltaY });
		await this.perform("key", { type: "keyUp", value: KEYS.Control });
	}
}

module.exports = { Firefox };
