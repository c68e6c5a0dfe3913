// SPDX-License-Identifier: GPL-2.0-or-later
// Drives headless Chromium over its DevTools pipe, which needs no port and no library.
"use strict";
const { spawn } = require("child_process");
const { once } = require("events");
const path = require("path");
const { pathToFileURL } = require("url");

const CONTROL = 2;

class Chromium {
	/** @param {string} profile a new directory */
	constructor(profile) {
		const flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
			"--disable-background-networking", "--disable-component-update", "--disable-sync",
			"--remote-debugging-pipe", `--user-data-dir=${profile}`];

		if (process.getuid() === 0)
			flags.push("--no-sandbox");
		this.child = spawn(process.env.CHROMIUM || "chromium", flags,
			{ stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"] });
		this.calls = new Map();
		this.lastId = 0;
		/** What the page has thrown, logged or been refused, and what it has asked for. */
		this.errors = [];
		this.requests = [];
		this.child.on("exit", () =>
			this.calls.forEach(({ reject }) => reject(new Error("Chromium has ended"))));

		let pending = "";
		this.child.stdio[4].setEncoding("utf8").on("data", text => {
			const messages = (pending + text).split("\0");

			pending = messages.pop();
			messages.forEach(message => this.receive(JSON.parse(message)));
		});
	}

	receive({ id, result, error, method, params }) {
		const call = this.calls.get(id);

		this.calls.delete(id);
		if (call && error)
			call.reject(new Error(error.message));
		else if (call)
			call.resolve(result);
		else if (method === "Page.loadEventFired" && this.onLoad)
			this.onLoad();
		else if (method === "Runtime.exceptionThrown")
			this.errors.push(JSON.stringify(params.exceptionDetails));
		else if (method === "Log.entryAdded" && params.entry.level === "error")
			this.errors.push(params.entry.text);
		else if (method === "Network.requestWillBeSent")
			this.requests.push(params.request.url);
	}

	send(method, params = {}) {
		const id = ++this.lastId;

		this.child.stdio[3].write(
			`${JSON.stringify({ id, method, params, sessionId: this.sessionId })}\0`);
		return new Promise((resolve, reject) => this.calls.set(id, { resolve, reject }));
	}

	async start() {
		const { targetId } = await this.send("Target.createTarget", { url: "about:blank" });
		const target = await this.send("Target.attachToTarget", { targetId, flatten: true });

		this.sessionId = target.sessionId;
		for (const domain of ["Page", "Runtime", "Log", "Network"])
			await this.send(`${domain}.enable`);
		await this.send("Emulation.setFocusEmulationEnabled", { enabled: true });
		await this.resize(1280, 900);
		await this.prefer("light");
	}

	async stop() {
		const ended = once(this.child, "exit");

		this.sessionId = undefined;
		this.send("Browser.close").catch(() => {});
		await ended;
	}

	resize(width, height) {
		return this.send("Emulation.setDeviceMetricsOverride",
			{ width, height, deviceScaleFactor: 1, mobile: false });
	}

	async prefer(scheme) {
		await this.send("Emulation.setEmulatedMedia",
			{ features: [{ name: "prefers-color-scheme", value: scheme }] });
		await this.settle();
	}

	async open(file) {
		const loaded = new Promise(resolve => this.onLoad = resolve);

		this.requests = [];
		await this.send("Page.navigate", { url: pathToFileURL(path.resolve(file)).href });
		await loaded;
		await this.settle();
	}

	async reload() {
		const loaded = new Promise(resolve => this.onLoad = resolve);

		this.requests = [];
		await this.send("Page.reload");
		await loaded;
		await this.settle();
	}

	/** Calls a function in the page, and gives what it returns. */
	async run(action, ...values) {
		const { result, exceptionDetails } = await this.send("Runtime.evaluate", {
			expression: `(${action})(...${JSON.stringify(values)})`,
			returnByValue: true, awaitPromise: true,
		});

		if (exceptionDetails)
			throw new Error(exceptionDetails.exception.description);
		return result.value;
	}

	async press(...keys) {
		for (const key of keys) {
			const text = key === "Enter" ? "\r" : key.length === 1 ? key : undefined;

			await this.send("Input.dispatchKeyEvent", { type: "keyDown", key, text });
			await this.send("Input.dispatchKeyEvent", { type: "keyUp", key });
		}
		await this.settle();
	}

	async mouse(type, { x, y }, more = {}) {
		await this.send("Input.dispatchMouseEvent", { type, x, y, ...more });
		await this.settle();
	}

	hover(point) {
		return this.mouse("mouseMoved", point);
	}

	async drag(from, ...path) {
		const held = { button: "left", buttons: 1, clickCount: 1 };

		await this.mouse("mousePressed", from, held);
		for (const point of path)
			await this.mouse("mouseMoved", point, held);
		await this.mouse("mouseReleased", path.pop(), { ...held, buttons: 0 });
	}

	controlWheel(point, deltaY) {
		return this.mouse("mouseWheel", point, { deltaX: 0, deltaY, modifiers: CONTROL });
	}
}

module.exports = { Chromium };
