// Carries connections from ports of a sandbox's own loopback to the same ports of the machine's.
import { connect, createServer, type Server, type Socket } from 'node:net';
import { sparingDescriptors } from '../../service/descriptors.ts';

/** These sockets are the service's own file descriptors. */
const MAX_CONNECTIONS = 512;

export class LocalPorts {
  private readonly servers: Server[] = [];
  private readonly sockets = new Set<Socket>();

  constructor(readonly ports: number[]) {}

  /** `listener` was opened inside the sandbox. */
  forward(port: number, listener: Server): void {
    const server = createServer({ allowHalfOpen: true, noDelay: true }, (inside) => {
      const outside = connect({ host: 'localhost', port, autoSelectFamily: true, allowHalfOpen: true, noDelay: true });
      this.pipe(inside, outside);
      this.pipe(outside, inside);
    });
    sparingDescriptors(server, 2).maxConnections = MAX_CONNECTIONS;
    this.servers.push(server.listen(listener));
  }

  close(): void {
    for (const server of this.servers.splice(0)) server.close();
    for (const socket of this.sockets) socket.destroy();
  }

  private pipe(from: Socket, to: Socket): void {
    this.sockets.add(from);
    from.on('error', () => to.destroy());
    from.once('close', () => {
      this.sockets.delete(from);
      to.end();
    });
    from.pipe(to);
  }
}
