import { expect, it } from '@jest/globals';
import { vetUrl } from './url-policy.js';

// Nothing here connects to anything.
const vet = (url, allowed = []) => vetUrl('source', URL.parse(url), allowed).href;

it.each([
  '127.0.0.1',
  '2130706433',
  '0x7f.1',
  '0.0.0.0',
  '10.1.2.3',
  '172.16.0.1',
  '192.168.1.1',
  '100.64.0.1',
  '169.254.1.1',
  '[::1]',
  '[::]',
  '[::ffff:10.0.0.1]',
  '[::10.0.0.1]',
  '[fd00::1]',
  '[fe80::1]',
  '[64:ff9b::a00:1]',
  '[2002:a00:1::]',
])('refuses %s as private', (host) => {
  expect(() => vet(`https://${host}/a.mp4`)).toThrow('a private address');
});

it.each([
  ['http://media.example/a.mp4', 'not https'],
  ['file:///a.mp4', 'not an https URL'],
  ['a.mp4', 'not an https URL'],
  ['https://me:secret@media.example/a.mp4', 'user name or password'],
])('refuses %s', (url, reason) => {
  expect(() => vet(url)).toThrow(reason);
});

it('lets in public https, and exactly the origins that the operator lists', () => {
  expect(vet('https://media.example/a.mp4?x=1')).toBe('https://media.example/a.mp4?x=1');
  expect(vet('http://10.0.0.5:9000/a', ['http://10.0.0.5:9000'])).toBe('http://10.0.0.5:9000/a');
  expect(() => vet('http://10.0.0.5:9001/a', ['http://10.0.0.5:9000'])).toThrow('a private address');
});
