import { AppBridge, PostMessageTransport } from '@modelcontextprotocol/ext-apps/app-bridge';

/** Shows an MCP App as a chat host does: in a sandboxed frame, under the CSP that its resource asks for. */
window.mount = async ({ text, _meta }, theme) => {
  const { connectDomains, resourceDomains } = _meta.ui.csp;
  const policy = `default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; connect-src ${connectDomains.join(' ')}; img-src ${resourceDomains.join(' ')}; media-src ${resourceDomains.join(' ')}`;
  const frame = document.body.appendChild(document.createElement('iframe'));
  frame.sandbox = 'allow-scripts';
  frame.style = `width: 100%; border: 0; color-scheme: ${theme}`;
  document.documentElement.style.colorScheme = theme;

  const capabilities = { serverTools: {}, openLinks: {}, updateModelContext: { text: {} } };
  const bridge = new AppBridge(null, { name: 'host', version: '1' }, capabilities, { hostContext: { theme } });
  const heard = async (params) => (window.heard.push(params), {});
  Object.assign(window, { bridge, heard: [] });
  Object.assign(bridge, {
    oncalltool: (params) => window.callTool(params),
    onopenlink: heard,
    onupdatemodelcontext: heard,
  });
  bridge.addEventListener('sizechange', ({ height }) => (frame.height = height));

  const initialized = new Promise((resolve) => bridge.addEventListener('initialized', resolve));
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  frame.srcdoc = text.replace('<head>', () => `<head><meta http-equiv="content-security-policy" content="${policy}">`);
  await initialized;
};
