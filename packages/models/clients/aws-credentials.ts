import { defaultProvider } from "@aws-sdk/credential-provider-node";
import { awsConnection } from "@riffle/network/aws";

/** Those of the process: on Lambda, its role. A profile's role or single sign-on is fetched through the proxy. */
export const awsCredentials = () => defaultProvider({ clientConfig: awsConnection() });
